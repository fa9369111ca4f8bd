"""The table of formats and modalities. A new format is a reader and a line here.

Their code is named, as ``module:function``, and not imported. A job's key holds all that the job imports, so
this way a change to one reader reruns no study that does without it. The survey lists what a study needs.
"""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.notes import listing
from eigenmetric.study import Kind

WORKBOOKS = (".xlsx", ".xlsm")
SHEETS = (".csv", ".tsv", ".txt", *WORKBOOKS)
ARRAYS = (".npz", ".mat", ".npy")


@dataclass(frozen=True)
class Format:
    """A way to store one sample or recording."""

    suffixes: tuple[str, ...]
    reader: str
    """Takes a ``SampleFile`` and the ``Reading``, and gives the file's ``FileData``."""
    kind: Kind | None = None
    """What it holds, if it can hold nothing else."""
    has_header: bool = False
    """Whether the reader takes ``header_only``, and then gives a ``placeholder`` for the values."""
    companions: str | None = None
    """Takes a ``SampleFile``, and gives the other files that the reader opens."""
    suffixes_if_asked: tuple[str, ...] = ()
    """Further suffixes, where the setting ``reading.kind`` names its kind."""
    but_not: tuple[str, ...] = ()

    def matches(self, path: Path) -> bool:
        return path.name.lower().endswith(self.suffixes) and not path.name.lower().endswith(self.but_not)


_PARCELS = (".ptseries.nii", ".pconn.nii")
SCAN = Format((".nii", ".nii.gz"), "fmri.scans:extract", but_not=_PARCELS)
"""Its reader takes the atlas too, and gives ``Regions``: a scan is too large to be read whole."""
RECORDING = Format(
    (".edf", ".bdf", ".gdf", ".xdf", ".fif", ".fif.gz", ".vhdr", ".set"),
    "recordings.mne_files:read",
    "series",
    has_header=True,
    companions="recordings.companions:companions",
)
FORMATS = [
    Format(
        ("_skeleton.txt", "_skeleton3d.txt"),
        "skeletons.files:read_kinect",
        "skeleton",
        suffixes_if_asked=(".txt",),
    ),
    Format((".csv", ".tsv", ".txt", ".1d", ".dat", *WORKBOOKS), "tables.numbers:read"),
    Format(ARRAYS, "arrays.files:read", has_header=True),
    Format((".netcc",), "connectomes.netcc:read", "matrix"),
    RECORDING,
    Format(_PARCELS, "fmri.cifti:read_parcels"),
    SCAN,
    Format(
        (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp"),
        "pictures.files:read",
        "picture",
        has_header=True,
    ),
    Format((".amc",), "skeletons.files:read_amc", "skeleton", companions="skeletons.files:asf_files"),
]

CONVERTERS = {
    "matrix": "connectomes.matrices:as_matrix",
    "series": "series.series:as_series",
    "skeleton": "skeletons.files:as_skeleton",
}
"""By kind, what turns the numbers of a file into a checked sample."""
SCAN_HEADER = "fmri.scans:read_header"
SCAN_CLEANING = "series.series:cleaned_scan"
ATLAS = "fmri.atlas:read_atlas"
CONFOUNDS = "series.confounds:read_confounds"
MATLAB = "arrays.matlab"
EPOCHS = "recordings.metadata"
EVENTS = "events.files"


def opener_of(path: Path) -> str:
    """What lists the samples of the file or folder that a user names."""
    if path.is_dir():
        return "bids.folder:open_folder"
    if path.suffix.lower() in ARRAYS:
        return "arrays.stack:open_stack"
    return "metadata.table_file:open_table_file" if path.suffix.lower() in SHEETS else "source:open_file"


def format_of(path: Path, asked: str = "auto") -> Format:
    """The first format that a file's name stands for, of the ``asked`` kind if there is one."""
    matching = [
        one
        for one in FORMATS
        if one.matches(path) or (one.kind == asked and path.name.lower().endswith(one.suffixes_if_asked))
    ]
    if not matching:
        known = [suffix for one in FORMATS for suffix in one.suffixes if suffix.startswith(".")]
        raise InputError(
            f"Files that end in {path.suffix or path.name!r} are not read. "
            f"Convert them to: {listing(known, len(known))}."
        )
    fitting = [one for one in matching if asked == "auto" or one.kind in (None, asked)]
    return (fitting or matching)[0]


def is_matlab(path: Path) -> bool:
    return path.suffix.lower() == ".mat"


def full_name(name: str) -> str:
    """A name of this table, as Python imports it."""
    return f"eigenmetric.io.{name}"


def load(name: str) -> Any:
    """The function or module that a name of this table stands for."""
    return resolve_name(full_name(name))
