"""The PubFig faces of the Relative Attributes release, with that release's features."""

from io import BytesIO
from pathlib import Path, PurePosixPath

import numpy as np
from scipy.io import loadmat

from eigenmetric.arrays import Array
from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.io.pictures.images import THUMBNAIL_SIDE, read_picture, thumbnail
from eigenmetric.notes import named_count
from eigenmetric.study import Study, metadata_table

FILES = Files(
    r"data\.mat|[a-z]+_\d+\.jpg",
    "data.mat",
    {"11f7f8921e1acde7c60bec71f479245342fc93deaff1cd0550e80b2cc1798b5d": "the pinned public copy"},
    # The release holds OSR too, with a data.mat of its own.
    ignored=r"(^|/)osr/",
)


def read(path: Path | None) -> Study:
    """The 542 values of `feat`: GIST and a colour histogram. The pictures serve only as thumbnails.

    The release's attribute scores are not used: they were fitted to the identities of some pictures.
    """
    checked, table, small, errors = CheckedFiles(FILES, path), None, {}, []
    for file, data in checked:
        if file.suffix.lower() == ".mat":
            table = _read_table(data, f"{path}: {file}")
            continue
        try:
            small[file.name] = thumbnail(read_picture(data, file.name))
        except InputError as error:
            errors.append(str(error))
    if table is None:
        raise InputError(
            f"{path} lacks data.mat, which holds the features. Take it from the release's pubfig/."
        )
    features, names, labels = table
    if absent := [name for name in names if name not in small]:
        errors.append(f"Shown in grey, for want of a readable file: {named_count(absent, 'picture')}.")
    blank = np.full((THUMBNAIL_SIDE, THUMBNAIL_SIDE, 3), 128, dtype=np.uint8)
    return Study(
        "vector",
        list(features),
        metadata_table(id=[PurePosixPath(name).stem for name in names], label=labels),
        notes=[checked.note(), *errors],
        checksum=checked.checksum(),
        thumbnails=np.stack([small.get(name, blank) for name in names]),
    )


def _read_table(data: bytes, name: str) -> tuple[Array, list[str], Array]:
    wanted = ("feat", "im_names", "class_labels", "class_names")
    try:
        table = loadmat(BytesIO(data), variable_names=wanted, squeeze_me=True)
        features = np.atleast_2d(table["feat"]).astype(np.float64)
        names, people = ([str(text).strip() for text in np.ravel(table[key])] for key in wanted[1::2])
        labels = [dict(enumerate(people, 1))[number] for number in np.ravel(table["class_labels"])]
    except Exception as error:  # SciPy's parser raises many kinds of error on damaged bytes.
        raise InputError(
            f"{name} is damaged, or lacks one of {', '.join(wanted)} ({error!r}). Get it again."
        ) from None
    if not 0 < len(features) == len(names) == len(labels):
        raise InputError(
            f"{name} has {len(features)} rows of features, {len(names)} names and {len(labels)} labels."
        )
    return features, names, np.array(labels)
