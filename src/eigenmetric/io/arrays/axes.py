"""Which axis of an array counts the samples, and which the time."""

from eigenmetric.errors import InputError
from eigenmetric.io.log import ReadLog
from eigenmetric.io.settings import Reading
from eigenmetric.io.shapes import is_flat_square, is_triangular_number
from eigenmetric.io.source import TrainingFormat

Shape = tuple[int, ...]


def sample_axis(
    shape: Shape, n: int, reading: Reading, matlab: bool, trained: TrainingFormat | None, log: ReadLog
) -> int | None:
    """First or last, or None if the array is one sample. ``n`` counts the labels or ids, if there are any.

    It is the axis that leaves square matrices, else that with ``n`` entries, else that which leaves the
    model's channels, else the custom of the format.
    """
    last = len(shape) - 1
    if last == 1 and trained and trained.kind == "vector":
        return 0
    if last == 1 and matlab and reading.triangle and shape[0] == shape[1]:
        raise InputError(
            f"X has shape {shape}, so its rows or its columns could be the samples. Save it as a table."
        )
    known = trained and trained.layout and trained.layout.saved_shape
    saved = tuple(known) if known and len(known) != 2 else None
    if shape == saved:
        return None
    if len(leaving := [axis for axis in (0, last) if shape[:axis] + shape[axis + 1 :] == saved]) == 1:
        return leaving[0]
    if last == 1 and reading.kind in ("auto", "matrix"):
        return _axis_of_vectors(shape, n, reading)
    if last < 2 or (last == 2 and (reading.axes or reading.kind == "feature-map")):
        return None
    if reading.kind == "feature-map" and not n:
        return 0
    counting = [axis for axis in (0, last) if shape[axis] == n]
    fitting = [axis for axis in (0, last) if _fits(shape[:axis] + shape[axis + 1 :], reading, trained)]
    like_skeleton = trained and reading.kind == "skeleton" and shape[2:] == (3,)
    if like_skeleton and (_fits(shape, reading, trained) or not (counting or fitting)):
        return None
    if last == 2 and reading.kind != "series" and len(set(shape)) == 2 and not fitting:
        if shape[1] == shape[2]:
            return 0
        if shape[0] == shape[1] != n:
            return last
    for axes in (counting, fitting):
        if len(axes) == 1:
            return axes[0]
    if fitting and not counting:
        log.note(
            f"X has shape {shape}, so its first axis or its last could count the samples. The "
            f"{'last' if matlab else 'first'} is taken. If that is wrong, add ids, with one for each sample."
        )
    return last if matlab else 0


def _axis_of_vectors(shape: Shape, n: int, reading: Reading) -> int | None:
    """The axis of a table whose samples are matrices as vectors; None if it is no such table."""
    axis = int(shape[0] != n == shape[1] or (not n and shape[1] == 1))
    if reading.triangle:
        return axis
    counted = shape[axis] == n or (reading.kind == "matrix" and shape[0] != shape[1])
    size = shape[1 - axis]
    return axis if counted and n != 1 and (is_triangular_number(size) or is_flat_square(size)) else None


def _fits(sample: Shape, reading: Reading, trained: TrainingFormat | None) -> bool:
    if trained is None:
        return False
    if reading.kind == "skeleton" and sample[2:] == (3,):
        return 3 * sample[1] == trained.n_channels
    transposed = reading.kind == "series" and reading.transposed
    return len(sample) == 2 and sample[0 if transposed else 1] == trained.n_channels
