"""The largest input that is taken. Past it comes a refusal, before anything is loaded."""

from eigenmetric.errors import FileError, InputError
from eigenmetric.storage.npy import format_bytes

MOST_SAMPLES = 2_000_000
MOST_DIMENSIONS = 2_000
MOST_ARRAY_BYTES = 16 * 10**9
"""All the matrices together, or one array, in float64."""
MOST_TEXT_BYTES = 500 * 10**6
"""One sheet or table."""
MOST_VOXELS = 512**3
"""One volume of a scan, or the atlas. The number of volumes is free."""


def check_size(n: int, d: int) -> None:
    """Refuse too many or too large matrices."""
    stack = 8 * n * d * d
    if n > MOST_SAMPLES or d > MOST_DIMENSIONS or stack > MOST_ARRAY_BYTES:
        # The matrices in several forms, and each method's predictions.
        needed = 5 * stack + 5000 * n
        raise InputError(
            f"{n:,} matrices of {d:,} × {d:,} would need about {format_bytes(needed)} of memory. "
            "The limits are "
            f"{MOST_SAMPLES:,} samples, {MOST_DIMENSIONS:,} channels and {format_bytes(MOST_ARRAY_BYTES)} of "
            "matrices. Use fewer samples or channels. If a series has a column for each time point, set "
            "reading.time_axis=columns."
        )


def check_array(name: object, values: int) -> None:
    """Refuse an array of too many ``values``."""
    if 8 * values > MOST_ARRAY_BYTES:
        raise FileError(
            name,
            f"would need {format_bytes(8 * values)} of memory, and the limit for one array is "
            f"{format_bytes(MOST_ARRAY_BYTES)}.",
            "Use fewer samples or channels.",
        )


def check_text(name: object, size: int) -> None:
    """Refuse a table of too many bytes."""
    if size > MOST_TEXT_BYTES:
        raise FileError(
            name,
            f"holds {format_bytes(size)} of text and would need about {format_bytes(12 * size)} of memory. "
            f"The limit is {format_bytes(MOST_TEXT_BYTES)}.",
            "Save large arrays as .npy.",
        )
