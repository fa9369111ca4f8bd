"""Outdoor Scene Recognition: pictures of eight kinds of scene."""

from pathlib import Path

import numpy as np

from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.io.pictures.images import as_image, read_picture, thumbnail
from eigenmetric.study import Study, metadata_table

FILES = Files(
    r"(coast|forest|highway|insidecity|mountain|opencountry|street|tallbuilding)_.+\.(jpe?g|png)",
    "coast_arnat59.jpg",
    {
        "5c43c8caa4d2807b5f73a2d721f50abc0e28239233b3c842299b1551b01fec2b": (
            "the pinned public copy, with the original JPEG files"
        ),
        "03a13e435e3fdc44f69f7b40e5fd83e2a33262b3220ee48a17cd2486fa1d2fc5": (
            "the copy re-encoded at JPEG quality 70, whose scores differ slightly from the original's"
        ),
    },
)


def read(path: Path | None) -> Study:
    """Grey pictures as bytes, with colour thumbnails. A file's name starts with its class."""
    checked, rows, errors = CheckedFiles(FILES, path), {}, []
    for file, data in checked:
        try:
            picture = read_picture(data, file.name)
            rows[file.name] = (file.stem, np.asarray(as_image(picture).convert("L")), thumbnail(picture))
        except InputError as error:
            errors.append(f"Left out: {error}")
    if not rows:
        raise InputError(" ".join([f"{path} holds no usable picture.", *errors[:3]]))
    ids, pictures, thumbnails = zip(*(rows[name] for name in sorted(rows)), strict=True)
    return Study(
        "picture",
        list(pictures),
        metadata_table(id=ids, label=[name.partition("_")[0].lower() for name in ids]),
        notes=[checked.note(), *errors],
        checksum=checked.checksum(),
        thumbnails=np.stack(thumbnails),
    )
