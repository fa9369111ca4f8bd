"""Raw files, of a public data set or of the user's own → a study. No later stage opens them."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.storage.objects import read_object, write_object


@serial_blas()
def run(
    data: Path | None,
    atlas: Path | None,
    regions: list[Path],
    study: Path,
    *,
    reader: str,
    options: dict[str, Any],
) -> None:
    """``reader`` is a function, as ``module:name``, which takes ``data`` and the ``options``.

    It is named and not imported, so that a job's key holds its own reader alone. ``data`` is None for a data
    set that needs no file.
    """
    extracted = {name: found for path in regions for name, found in read_object(path, "regions").items()}
    files = {name: given for name, given in {"atlas": atlas, "extracted": extracted}.items() if given}
    write_object(study, "study", resolve_name(reader)(data, **options, **files))
