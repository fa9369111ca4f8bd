"""Which axis of an array counts the samples, and which the time."""

from dataclasses import dataclass

from eigenmetric.errors import InputError
from eigenmetric.io.connectomes.matrices import is_flat_square, is_triangular_number
from eigenmetric.io.settings import Reading

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Wanted:
    """What a trained model tells of the shape of a sample."""

    vectors: bool = False
    channels: int | None = None
    """The columns of a series, or the coordinates in a skeleton's frame."""
    groups: bool = False
    confounds: bool = False
    saved_shape: Shape | None = None
    """That of a training matrix as it was saved, such as a triangle or a stack of bands."""
    edges: list[str] | None = None


def sample_axis(
    shape: Shape, n: int, reading: Reading, matlab: bool, wanted: Wanted | None, notes: list[str]
) -> int | None:
    """First or last, or None if the array is one sample. ``n`` counts the labels or ids, if there are any.

    It is the axis that leaves square matrices, else that with ``n`` entries, else that which leaves the
    model's channels, else the custom of the format.
    """
    last = len(shape) - 1
    if last == 1 and wanted and wanted.vectors:
        return 0
    if last == 1 and matlab and reading.triangle and shape[0] == shape[1]:
        raise InputError(
            f"X has shape {shape}, so its rows or its columns could be the samples. Save it as a table."
        )
    saved = wanted.saved_shape if wanted and wanted.saved_shape and len(wanted.saved_shape) != 2 else None
    if shape == saved:
        return None
    if len(leaving := [axis for axis in (0, last) if shape[:axis] + shape[axis + 1 :] == saved]) == 1:
        return leaving[0]
    if last == 1 and reading.kind in ("auto", "matrix"):
        return _axis_of_vectors(shape, n, reading)
    if last < 2 or (last == 2 and reading.axes):
        return None
    counting = [axis for axis in (0, last) if shape[axis] == n]
    fitting = [axis for axis in (0, last) if _fits(shape[:axis] + shape[axis + 1 :], reading, wanted)]
    like_skeleton = wanted and reading.kind == "skeleton" and shape[2:] == (3,)
    if like_skeleton and (_fits(shape, reading, wanted) or not (counting or fitting)):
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
        notes.append(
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


def time_axis_hint(reading: Reading) -> str:
    """What to say of series that seem to be transposed."""
    other = "columns" if reading.time_axis == "rows" else "rows"
    return f"There are more channels than time points. If that is wrong, set reading.time_axis={other}."


def _fits(sample: Shape, reading: Reading, wanted: Wanted | None) -> bool:
    if wanted is None:
        return False
    if reading.kind == "skeleton" and sample[2:] == (3,):
        return 3 * sample[1] == wanted.channels
    transposed = reading.kind == "series" and reading.time_axis == "columns"
    return len(sample) == 2 and sample[0 if transposed else 1] == wanted.channels
