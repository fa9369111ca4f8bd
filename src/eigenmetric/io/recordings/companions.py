"""The other files that belong to a recording."""

import re
from glob import escape
from pathlib import Path

from eigenmetric.extras import require
from eigenmetric.io.arrays.matlab import list_variables, read_fields, read_variable
from eigenmetric.io.bids.inheritance import sidecar
from eigenmetric.io.bids.names import stem
from eigenmetric.io.file_data import SampleFile, read_bytes
from eigenmetric.io.tables.text import decode


def companions(file: SampleFile) -> list[Path]:
    """Those that reading the recording opens."""
    path = file.path
    require("eeg", path)
    found = [path.with_suffix(".fdt"), sidecar(path, "channels.tsv")]
    if path.suffix.lower() == ".vhdr":
        found += brainvision_files(path).values()
    if path.suffix.lower() == ".set" and any(path.parent.glob("*.fdt")):
        found.append(_eeglab_data_file(path))
    # A long FIF recording goes on in files with a number.
    found += sorted(path.parent.glob(f"{escape(stem(path))}-[0-9]*.fif"))
    if "split-" in path.name:
        found += sorted(path.parent.glob(re.sub(r"split-\d+", "split-*", escape(path.name))))
    return [one for one in found if one and one.is_file()]


def brainvision_files(header: Path) -> dict[str, Path]:
    """Those that it names, by their keys."""
    named = re.findall(r"^((?:Data|Marker)File)=(.+)", decode(read_bytes(header), header), re.MULTILINE)
    return {
        key: header.parent / name.strip().replace("$b", header.stem) for key, name in named if name.strip()
    }


def _eeglab_data_file(path: Path) -> Path | None:
    """The file that a ``.set`` names, which keeps its name when the ``.set`` is renamed."""
    variables = list_variables(path)
    if "EEG" in variables:
        name = read_fields(path, "EEG").get("data")
    else:
        name = read_variable(path, "data").item() if variables.get("data", ((), ""))[1] == "char" else None
    return path.parent / name if isinstance(name, str) else None
