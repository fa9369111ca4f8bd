"""The GIST descriptor of a scene (Oliva and Torralba, IJCV 2001)."""

from functools import cache

import numpy as np
from scipy import fft

from eigenmetric.arrays import Array

_GRID = 4
_PAD = 32
_WHITENING_PAD = 8
_HALF_GAIN_CYCLES = 4


def gist(picture: Array) -> Array:
    """(512,): mean response magnitudes of 4 scales × 8 orientations on a 4 × 4 grid.

    ``picture`` is grey, from 0 to 255, and a square whose side is a multiple of 8. The magnitude is
    smooth, so it is taken only at the centre of each 2 × 2 pixels: folding the spectrum onto a quarter
    of its size gives exactly those values.
    """
    side = len(picture)
    spectrum = fft.fft2(np.pad(normalise_contrast(picture), _PAD, mode="symmetric"))
    half = len(spectrum) // 2
    filters, half_pixel = _filters(len(spectrum))
    spectrum *= half_pixel
    folded = np.empty((len(filters), half, half), dtype=np.complex64)
    for transfer, plane in zip(filters, folded, strict=True):
        product = spectrum * transfer
        rows = product[:half] + product[half:]
        np.add(rows[:, :half], rows[:, half:], out=plane)
    inside = slice(_PAD // 2, (_PAD + side) // 2)
    response = fft.ifft(fft.ifft(folded, axis=2, overwrite_x=True)[:, :, inside], axis=1)[:, inside]
    cell = side // 2 // _GRID
    strips = np.abs(response).reshape(len(filters), _GRID, cell, side // 2).mean(axis=2)
    return strips.reshape(-1, cell).mean(axis=1, dtype=np.float64) / 4


def normalise_contrast(picture: Array) -> Array:
    """log(1 + picture), less its low frequencies, over 0.2 + the local standard deviation."""
    logs = np.pad(np.log1p(picture, dtype=np.float32), _WHITENING_PAD, mode="symmetric")
    n = len(logs)
    cycles = (fft.fftfreq(n, 1 / n)[:, None] ** 2 + fft.rfftfreq(n, 1 / n) ** 2).astype(np.float32)
    gain = np.exp2(-np.minimum(cycles / _HALF_GAIN_CYCLES**2, 60))
    detail = logs - fft.irfft2(fft.rfft2(logs) * gain)
    deviation = np.sqrt(np.abs(fft.irfft2(fft.rfft2(detail**2) * gain)))
    inside = slice(_WHITENING_PAD, -_WHITENING_PAD)
    return (detail / (0.2 + deviation))[inside, inside]


@cache
def _filters(n: int) -> tuple[Array, Array]:
    """(32, n, n): exp(−3.5 (f/f₀ − 1)² − 2π Δθ²) with f₀ = 0.3 / 1.85ˢ; and a shift by half a pixel."""
    down, across = fft.fftfreq(n)[:, None], fft.fftfreq(n)
    radius, angle = np.hypot(down, across), np.arctan2(down, across)
    turns = [(angle + np.pi * j / 8 + np.pi) % (2 * np.pi) - np.pi for j in range(8)]
    filters = np.empty((4, 8, n, n), dtype=np.complex64)
    for scale, j in np.ndindex(4, 8):
        gain = np.exp(-3.5 * (radius * 1.85**scale / 0.3 - 1) ** 2 - 2 * np.pi * turns[j] ** 2)
        # Gains this small would give subnormal products, which are slow.
        filters[scale, j] = np.where(gain < 1e-12, 0, gain)
    return filters.reshape(-1, n, n), np.exp(1j * np.pi * (down + across)).astype(np.complex64)
