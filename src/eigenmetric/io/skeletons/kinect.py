"""Skeleton files in the text format of MSR-Action3D."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.tables.text import decode
from eigenmetric.notes import Note, named_count

JOINTS = 20
OVERFLOW = 1e9
"""A lost joint is written as 2.14748e+09, the largest 32-bit integer."""


def read_skeleton(data: bytes, name: str) -> tuple[Array, list[Note]]:
    """(frames, 20, 3), and a note on each kind of frame that was left out.

    A line holds three coordinates and a confidence, which is ignored; 20 lines are a frame. Left out are
    a truncated last frame, frames that are all zero, and frames with NaN or a coordinate of 1e9 or more.
    """
    lines = [(number, line.split()) for number, line in enumerate(decode(data, name).split("\n"), 1)]
    lines = [(number, words) for number, words in lines if words and not words[0].startswith("#")]
    rows = []
    for number, words in lines:
        try:
            x, y, z, _ = map(float, words)
            rows.append((x, y, z))
        except ValueError:
            if number == lines[-1][0] and rows and len(words) <= 4:
                break
            raise FileError(
                name,
                f"has {' '.join(words)[:60]!r}, which is not x, y, z and a confidence. The file has four "
                "numbers a line, with decimal points and spaces between them, and no header.",
                place=f"line {number}",
            ) from None
    whole = len(rows) // JOINTS
    frames = np.array(rows[: whole * JOINTS]).reshape(whole, JOINTS, 3)
    notes = []
    if len(lines) > whole * JOINTS:
        cause = f"left out the last frame, which has {len(rows) % JOINTS} of {JOINTS} joints"
        notes.append(Note(cause, source=name))
    empty, lost = ~frames.any(axis=(1, 2)), ~(np.abs(frames) < OVERFLOW).all(axis=(1, 2))
    for bad, cause in ((empty, "all zero"), (lost, "with NaN or an overflowed coordinate (1e9 or more)")):
        if bad.any():
            numbers = [str(index + 1) for index in np.flatnonzero(bad)]
            notes.append(Note(f"left out {named_count(numbers, 'frame')}, {cause}", source=name))
    frames = frames[~(empty | lost)]
    if not len(frames):
        raise FileError(name, " ".join([f"has no usable frame of {JOINTS} joints.", *map(str, notes)]))
    return frames, notes
