"""Brodatz textures: each picture is a class."""

from pathlib import Path

import numpy as np

from eigenmetric.datasets.files import Files, Reading
from eigenmetric.datasets.notes import listing
from eigenmetric.datasets.pictures import read_picture, thumbnail
from eigenmetric.errors import InputError
from eigenmetric.samples import Samples

FILES = Files(
    r"D\d+\.(gif|png|tiff?|bmp|pgm|jpe?g)",
    "D1.gif",
    {"bd5d3c63a09b327dcb71677c48d71f6f180c76bf10bf405454e66174dc72c381": "the pinned public copy"},
)


def read(path: Path | None) -> Samples:
    """Pictures labelled "D1" to "D112", in the order of their numbers."""
    reading, pictures = Reading(FILES, path), {}
    for file, data in reading:
        number = int(file.stem[1:])
        if number in pictures:
            raise InputError(f"{path} holds more than one picture of D{number}, such as {file}. Keep one.")
        pictures[number] = read_picture(data, f"{path}: {file}")
    notes = [reading.note()]
    if absent := [f"D{number}" for number in range(1, 113) if number not in pictures]:
        notes.append(f"Absent: {listing(absent, 'picture')}.")
    names = np.array([f"D{number}" for number in sorted(pictures)])
    items = [pictures[number] for number in sorted(pictures)]
    return Samples("picture", items, names, names, notes=notes, thumbnails=np.stack([*map(thumbnail, items)]))
