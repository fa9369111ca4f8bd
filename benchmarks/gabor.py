"""Gabor covariances of one picture, beside scikit-image's filters."""

import numpy as np
from skimage import filters

from benchmarks.data import PAPER_TILES, Data, as_samples
from benchmarks.timing import Measurement, fastest, peak_gigabytes
from eigenmetric.features.describe import describe
from eigenmetric.features.gabor import ORIENTATIONS, SIGMA, WAVE_NUMBERS, gabor_magnitudes


def gabor(data: Data) -> Measurement:
    picture = data.load("pictures")[0][0].copy()
    samples = as_samples(picture[None])
    ours, peak = fastest(lambda: describe(samples, PAPER_TILES), data.pick(1, 0), threads=1), peak_gigabytes()

    bank = [
        {"frequency": k / (2 * np.pi), "theta": angle, "sigma_x": SIGMA / k, "sigma_y": SIGMA / k}
        for k in WAVE_NUMBERS
        for angle in ORIENTATIONS
    ]
    few = list(range(2, len(bank), len(ORIENTATIONS)))[: data.pick(None, 2)]
    centred = picture - picture.mean()
    peer = fastest(lambda: [np.hypot(*filters.gabor(centred, **bank[i])) for i in few], 0, threads=1)
    sizes = np.array([filters.gabor_kernel(**settings).size for settings in bank])

    # Its kernels have unit area and ours 2π. By default it also cuts them short, at three deviations.
    wide = 2 * np.pi * np.hypot(*filters.gabor(centred, **bank[few[0]], n_stds=8))
    error = float(np.abs(gabor_magnitudes(picture)[few[0]] - wide).max() / wide.max())
    return Measurement(
        ours.seconds,
        peak,
        f"256 × 256 pixels and 40 filters, on one thread each. The peer is timed on {len(few)} filters of "
        "different scales, without covariances, and scaled by the number of kernel entries. With its kernel "
        f"uncut, a filter's response differs by {error:.0e} of its peak, and 1e-04 is allowed.",
        peer.seconds * sizes.sum() / sizes[few].sum(),
        error < 1e-4,
    )
