"""Data for the tests of the comparison methods."""

from functools import cache

import numpy as np
from skimage.data import brick, grass, gravel
from synthetic import rotations


def hidden_classes(n=180, d=6, seed=0):
    """Covariances of three classes that differ in two directions, under far more variation in the rest.

    Returns X, y and the (d, 2) directions.
    """
    random = np.random.default_rng(seed)
    y = np.arange(n) % 3
    logs = random.normal(size=(n, d, d))
    logs[:, :2, :] *= 0.05
    logs[:, :, :2] *= 0.05
    logs[:, [0, 1], [0, 1]] += 0.6 * np.eye(3, 2)[y]
    (R,) = rotations(1, d, seed)
    values, U = np.linalg.eigh(R @ (logs + logs.mT) @ R.T / 2)
    return (U * np.exp(values)[:, None, :]) @ U.mT, y, R[:, :2]


@cache
def texture_covariances():
    """Real, well-conditioned matrices: 5 × 5 covariances of 36 tiles of each of three photographs."""
    matrices = []
    for picture in (brick(), grass(), gravel()):
        grey = picture[:96, :96] / 255
        dy, dx = np.gradient(grey)
        features = np.stack([grey, *np.abs([dx, dy, np.gradient(dx, axis=1), np.gradient(dy, axis=0)])])
        tiles = features.reshape(5, 6, 16, 6, 16).transpose(1, 3, 0, 2, 4).reshape(36, 5, -1)
        matrices += [np.cov(tile) for tile in tiles]
    order = np.random.default_rng(0).permutation(108)
    return np.array(matrices)[order], np.repeat(np.arange(3), 36)[order]
