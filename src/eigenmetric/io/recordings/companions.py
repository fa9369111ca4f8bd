"""The other files that belong to a recording."""

import re
from glob import escape
from pathlib import Path

from eigenmetric.extras import require
from eigenmetric.io.arrays.matlab import list_variables, read_fields, read_variable
from eigenmetric.io.bids.names import of_same_run, stem
from eigenmetric.io.file_data import SampleFile, read_bytes
from eigenmetric.io.recordings.events import events_file
from eigenmetric.io.tables.text import decode


def companions(file: SampleFile) -> list[Path]:
    """Those that reading the recording opens."""
    path = file.path
    require("eeg", path)
    found = [path.with_suffix(".fdt"), events_file(path), of_same_run(path, "channels.tsv", inherited=True)]
    if path.suffix.lower() == ".vhdr":
        named = re.findall(r"^(?:Data|Marker)File=(.+)", decode(read_bytes(path), path), re.MULTILINE)
        found += [path.parent / name.strip() for name in named]
    if path.suffix.lower() == ".set" and any(path.parent.glob("*.fdt")):
        found.append(_eeglab_data_file(path))
    # A long FIF recording goes on in files with a number.
    found += sorted(path.parent.glob(f"{escape(stem(path))}-[0-9]*.fif"))
    if "split-" in path.name:
        found += sorted(path.parent.glob(re.sub(r"split-\d+", "split-*", escape(path.name))))
    return [one for one in found if one and one.is_file()]


def _eeglab_data_file(path: Path) -> Path | None:
    """The file that a ``.set`` names, which keeps its name when the ``.set`` is renamed."""
    variables = list_variables(path)
    if "EEG" in variables:
        name = read_fields(path, "EEG").get("data")
    else:
        name = read_variable(path, "data").item() if variables.get("data", ((), ""))[1] == "char" else None
    return path.parent / name if isinstance(name, str) else None
