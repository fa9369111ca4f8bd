"""The table of formats. A new one is a reader, from ``Entry`` to ``Content``, and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.io.arrays import variables
from eigenmetric.io.connectomes import netcc
from eigenmetric.io.content import Content, Entry
from eigenmetric.io.recordings import mne_files as recordings
from eigenmetric.io.skeletons import amc
from eigenmetric.io.skeletons import kinect as skeletons
from eigenmetric.io.tables import numbers
from eigenmetric.io.tables.cells import WORKBOOKS
from eigenmetric.notes import listing
from eigenmetric.study import Kind


@dataclass(frozen=True)
class Format:
    """A way to store one sample."""

    suffixes: tuple[str, ...]
    read: Callable[[Entry], Content] | None
    """None for scans, which are too large to read whole and have jobs of their own."""
    kind: Kind | None = None
    """What it holds, if it can hold nothing else."""
    suffixes_if_asked: tuple[str, ...] = ()
    """Further suffixes, where the setting ``reading.kind`` names its kind."""
    companions: Callable[[Entry], list[Path]] = lambda entry: []
    """Finds the other files that it reads."""


def _picture(entry: Entry) -> Content:
    """Pillow is imported only where there are pictures."""
    from eigenmetric.io import pictures

    return pictures.read(entry)


SCAN = Format((".nii", ".nii.gz"), None)
RECORDING = Format(
    (".edf", ".bdf", ".fif", ".fif.gz", ".vhdr", ".set"),
    recordings.read,
    "series",
    companions=recordings.companions,
)

FORMATS = [
    Format(("_skeleton.txt", "_skeleton3d.txt"), skeletons.read, "skeleton", suffixes_if_asked=(".txt",)),
    Format((".csv", ".tsv", ".txt", ".1d", ".dat", *WORKBOOKS), numbers.read),
    Format(variables.ARRAYS, variables.read),
    Format((".netcc",), netcc.read, "matrix"),
    RECORDING,
    SCAN,
    Format(
        (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp"),
        _picture,
        "picture",
    ),
    Format((".amc",), amc.read, "skeleton", companions=lambda entry: [amc.skeleton_of(entry)]),
]


def format_of(path: Path, asked: str = "auto") -> Format:
    """The first format that a file's name stands for, of the ``asked`` kind if there is one."""
    name = path.name.lower()
    matching = [
        entry
        for entry in FORMATS
        if name.endswith(entry.suffixes) or (entry.kind == asked and name.endswith(entry.suffixes_if_asked))
    ]
    if not matching:
        known = [suffix for entry in FORMATS for suffix in entry.suffixes if suffix.startswith(".")]
        raise InputError(
            f"Files that end in {path.suffix or path.name!r} are not read. "
            f"Convert them to: {listing(known, len(known))}."
        )
    fitting = [entry for entry in matching if asked == "auto" or entry.kind in (None, asked)]
    return (fitting or matching)[0]
