"""A user's skeletons: Kinect's text files, Acclaim's motions, and arrays."""

from pathlib import Path

import numpy as np

from eigenmetric.errors import FileError
from eigenmetric.io.file_data import FileData, SampleFile, read_bytes
from eigenmetric.io.regions import Regions
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import advice_on_bands
from eigenmetric.io.skeletons.amc import read_motion
from eigenmetric.io.skeletons.kinect import OVERFLOW, read_skeleton
from eigenmetric.notes import listing


def read_kinect(file: SampleFile, reading: Reading) -> FileData:
    """A skeleton in the text format of MSR-Action3D."""
    frames, notes = read_skeleton(read_bytes(file.path), file.path.name)
    return FileData(frames, "skeleton", notes=notes)


def read_amc(file: SampleFile, reading: Reading) -> FileData:
    """The joint positions of a motion."""
    (asf,) = asf_files(file)
    return FileData(read_motion(read_bytes(asf), read_bytes(file.path), str(file.path)), "skeleton")


def asf_files(file: SampleFile) -> list[Path]:
    """The ASF file of a motion: as given, else the only one beside it, else the one that starts its name."""
    if file.skeleton:
        return [file.skeleton]
    beside = sorted(file.path.parent.glob("*.[aA][sS][fF]"))
    named = [asf for asf in beside if f"{file.path.stem}_".startswith(f"{asf.stem}_")]
    if len(beside) != 1 and len(named) != 1:
        remedy = "Name that in a column of the sheet titled skeleton."
        raise FileError(file.path, "needs its ASF file.", remedy)
    return named or beside


def as_skeleton(name: str, data: FileData, reading: Reading, file: SampleFile | None) -> Regions:
    """(time, joint, 3), as floats."""
    values = data.values
    if values.ndim == 2 and values.shape[1] % 3 == 0:
        values = values.reshape(len(values), -1, 3)
    if values.shape[2:] != (3,):
        raise FileError(
            name,
            f"has shape {values.shape}, but a skeleton is (time, joint, 3), or has a row for each frame "
            "with x, y and z for each joint.",
            advice_on_bands(values.shape) if values.ndim == 3 else "",
        )
    values = values.astype(np.float64)
    lost = ~values.any(axis=(1, 2)) | ~(np.abs(values) < OVERFLOW).all(axis=(1, 2))
    if lost.any():
        frames = listing(np.flatnonzero(lost) + 1)
        cause = f"is all zero, or has NaN or a coordinate of 1e9 or more, in frame {frames}."
        raise FileError(name, cause, "Remove such frames.")
    return Regions(values, None, notes=data.notes if data.kind else [])
