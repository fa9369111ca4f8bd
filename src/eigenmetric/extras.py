"""Libraries that only some files need, and that are installed as extras."""

import os
import subprocess
from importlib import invalidate_caches
from importlib.util import find_spec

from eigenmetric.errors import InputError

MODULES = {
    "eeg": ("mne", "pymatreader"),
    "matlab": ("h5py", "pymatreader"),
    "xdf": ("pyxdf",),
    "moabb": ("moabb",),
}
"""What each extra of ``pyproject.toml`` brings."""
INSTALLER = "EIGENMETRIC_INSTALLER"
"""The variable in which ``bin/eigenmetric`` names the script that installs an extra."""


def require(extra: str, file: object) -> None:
    """See that the extra is there, which ``file`` needs; or else say how to install it."""
    if all(map(find_spec, MODULES[extra])):
        return
    if installer := os.environ.get(INSTALLER):
        subprocess.run([installer, extra], check=False)
        invalidate_caches()
    if absent := [module for module in MODULES[extra] if not find_spec(module)]:
        command = f"{installer} {extra}" if installer else f"pip install {' '.join(absent)}"
        raise InputError(f"{file} needs the extra {extra!r}, which is not installed. Run: {command}")
