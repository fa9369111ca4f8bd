"""The GIST descriptor of a scene (Oliva and Torralba, IJCV 2001)."""

from functools import cache

import numpy as np
from scipy import fft, sparse

from eigenmetric.arrays import Array

_GRID = 4
_ORIENTATIONS = 8
_PAD = 32
_WHITENING_PAD = 8
_HALF_GAIN_CYCLES = 4
_LEAST_GAIN = 1e-4
_LARGEST_STEPS = (2, 4, 4, 8)
"""For each scale, the distance in pixels at which a response's magnitude is still smooth."""


def gist(picture: Array) -> Array:
    """(512,): mean response magnitudes of 4 scales × 8 orientations on a 4 × 4 grid.

    ``picture`` is grey, from 0 to 255, and a square whose side is a multiple of 8. The magnitude is
    smooth, so it is taken only at the centre of each step × step pixels: folding the filtered spectrum
    onto 1/step of its side gives exactly those values.
    """
    side = len(picture)
    spectrum = fft.fft2(np.pad(normalise_contrast(picture), _PAD, mode="symmetric")).ravel()
    means = []
    for scale in range(len(_LARGEST_STEPS)):
        step, filters = _folded_filters(side, scale)
        folded = (filters @ spectrum).reshape(_ORIENTATIONS, (side + 2 * _PAD) // step, -1)
        inside = slice(_PAD // step, (_PAD + side) // step)
        response = fft.ifft(fft.ifft(folded, axis=2, overwrite_x=True)[:, :, inside], axis=1)[:, inside]
        cell = side // step // _GRID
        strips = np.abs(response).reshape(_ORIENTATIONS, _GRID, cell, -1).mean(axis=2)
        means.append(strips.reshape(-1, cell).mean(axis=1, dtype=np.float64))
    return np.concatenate(means)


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
def _folded_filters(side: int, scale: int) -> tuple[int, sparse.csr_array]:
    """The step, and the matrix that filters a spectrum, shifts it to the steps' centres, and folds it.

    The filters are exp(−3.5 (f/f₀ − 1)² − 2π Δθ²), with f₀ = 0.3 / 1.85ˢ.
    """
    cell, step = side // _GRID, _LARGEST_STEPS[scale]
    while step > 1 and (cell % step or cell < 8 * step):
        step //= 2
    n = side + 2 * _PAD
    m, f = n // step, fft.fftfreq(n)
    radius, angle = np.hypot(f[:, None], f), np.arctan2(f[:, None], f)
    blocks = []
    for j in range(_ORIENTATIONS):
        turn = (angle + np.pi * j / _ORIENTATIONS + np.pi) % (2 * np.pi) - np.pi
        gain = np.exp(-3.5 * (radius * 1.85**scale / 0.3 - 1) ** 2 - 2 * np.pi * turn**2)
        down, across = np.nonzero(gain > _LEAST_GAIN)
        shift = np.exp(1j * np.pi * (step - 1) * (f[down] + f[across]))
        weights = (gain[down, across] * shift / step**2).astype(np.complex64)
        places = (down % m * m + across % m, down * n + across)
        blocks.append(sparse.csr_array((weights, places), shape=(m * m, n * n)))
    return step, sparse.vstack(blocks, format="csr")
