"""BCI Competition IV, set 2a: motor-imagery EEG of nine subjects on two days, as covariance matrices."""

from io import BytesIO
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from eigenmetric.arrays import Array
from eigenmetric.datasets.files import CheckedFiles, Files
from eigenmetric.errors import InputError
from eigenmetric.study import Study, metadata_table

FILES = Files(
    r"CV_normF10_30CA\d\d\.mat",
    "CV_normF10_30CA01.mat",
    {"f31887b9ed66f663b1957d190ccdac2657c1f8660acde62d05ce2b6c23655a5e": "the pinned public copy"},
)


def read(path: Path | None) -> Study:
    """A file holds a subject: the matrices `P`, their `Label`, and `testIdx`, which marks the second day."""
    checked = CheckedFiles(FILES, path)
    subjects = {file.stem[-3:].upper(): _read_subject(data, f"{path}: {file}") for file, data in checked}
    names = sorted(subjects)
    matrices, labels, tested = (np.concatenate([subjects[name][part] for name in names]) for part in range(3))
    trials = [(name, trial + 1) for name in names for trial in range(len(subjects[name][1]))]
    return Study(
        "matrix",
        list(matrices),
        metadata_table(
            id=[f"{name}-{trial:03d}" for name, trial in trials],
            label=labels.astype(str),
            subject=[name for name, _ in trials],
            session=np.where(tested, "day2", "day1"),
            group=[name for name, _ in trials],
            split=np.where(tested, "test", "train"),
        ),
        notes=[
            checked.note(),
            "That the two halves of a file are the two days is inferred, "
            "and was not checked against the raw EEG.",
        ],
        checksum=checked.checksum(),
    )


def _read_subject(data: bytes, name: str) -> tuple[Array, Array, Array]:
    wanted = ("P", "Label", "testIdx")
    try:
        arrays = loadmat(BytesIO(data), variable_names=wanted)
        matrices = np.moveaxis(arrays["P"], -1, 0).astype(np.float64)
        labels, tested = arrays["Label"].ravel().astype(int), arrays["testIdx"].ravel().astype(bool)
    except Exception as error:  # SciPy's parser raises many kinds of error on damaged bytes.
        raise InputError(
            f"{name} is damaged, or lacks one of {', '.join(wanted)} ({error!r}). Get it again."
        ) from None
    if not len(matrices) == len(labels) == len(tested):
        raise InputError(
            f"{name} has {len(matrices)} matrices, {len(labels)} labels and {len(tested)} marks. "
            "Get it again."
        )
    return matrices, labels, tested
