"""Brodatz textures: each picture is a class."""

from pathlib import Path

import numpy as np

from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.io.pictures.images import read_picture, thumbnail
from eigenmetric.notes import named_count
from eigenmetric.study import Study, metadata_table

FILES = Files(
    r"D\d+\.(gif|png|tiff?|bmp|pgm|jpe?g)",
    "D1.gif",
    {"bd5d3c63a09b327dcb71677c48d71f6f180c76bf10bf405454e66174dc72c381": "the pinned public copy"},
)


def read(path: Path | None) -> Study:
    """Pictures labelled "D1" to "D112", in the order of their numbers."""
    checked, pictures = CheckedFiles(FILES, path), {}
    for file, data in checked:
        number = int(file.stem[1:])
        if number in pictures:
            raise InputError(f"{path} holds more than one picture of D{number}, such as {file}. Keep one.")
        pictures[number] = read_picture(data, f"{path}: {file}")
    notes = [checked.note()]
    if absent := [f"D{number}" for number in range(1, 113) if number not in pictures]:
        notes.append(f"Absent: {named_count(absent, 'picture')}.")
    names = np.array([f"D{number}" for number in sorted(pictures)])
    items = [pictures[number] for number in sorted(pictures)]
    small = np.stack([*map(thumbnail, items)])
    return Study(
        "picture",
        items,
        metadata_table(id=names, label=names),
        notes=notes,
        thumbnails=small,
        checksum=checked.checksum(),
    )
