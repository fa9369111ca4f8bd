"""What BIDS says in a file's name."""

import re
from pathlib import Path

OF_THE_RUN = ("sub", "ses", "task", "acq", "ce", "rec", "dir", "run")
"""The entities that name an acquisition, as opposed to what was made from it."""
NATIVE_SPACES = ("T1w", "T2w", "anat", "func", "boldref", "run", "sbref", "individual", "scanner", "orig")


def stem(path: Path) -> str:
    """The name without its suffix, which may be two, as in ``.nii.gz`` or ``.dtseries.nii``."""
    return Path(re.sub(r"\.gz$|\.(dtseries|ptseries|pconn|dlabel)(?=\.nii$)", "", path.name)).stem


def entities(path: Path) -> dict[str, str]:
    """Such as {"sub": "01", "task": "rest"}, from a file's name."""
    return dict(re.findall(r"(?:^|_)([a-z]+)-([A-Za-z0-9+]+)(?=_|$)", stem(path)))


def run_name(path: Path) -> str:
    """The part of a file's name that names its acquisition; empty if it has none."""
    return "_".join(f"{key}-{value}" for key, value in entities(path).items() if key in OF_THE_RUN)


def subject_of(path: Path) -> str:
    """Such as "sub-01"; empty if the name has no subject."""
    return f"sub-{subject}" if (subject := entities(path).get("sub")) else ""


def is_in_own_space(scan: Path) -> bool:
    """Whether its name says that a volume is not in a template's space. fMRIPrep then may name none."""
    named = entities(scan)
    is_preprocessed = re.search(r"_desc-preproc_bold\.nii(\.gz)?$", scan.name) is not None
    return named["space"] in NATIVE_SPACES if "space" in named else is_preprocessed
