"""Seeded SPD matrices for tests."""

import numpy as np


def rotations(n, d, seed=0):
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(n, d, d)))[0]


def from_spectrum(log_values, vectors):
    X = (vectors * np.exp(log_values)[:, None, :]) @ vectors.mT
    return (X + X.mT) / 2


def random_spd(n, d, seed=0):
    frames = np.random.default_rng(seed).normal(size=(n, d, 3 * d))
    return frames @ frames.mT / (3 * d)


def wishart_classes(n_per_class=20, d=5, n_classes=3, separation=0.3, seed=0):
    """Sample covariances X and labels y. The classes overlap more as `separation` falls."""
    random = np.random.default_rng(seed)
    y = np.tile(np.arange(n_classes), n_per_class)
    mixing = np.eye(d) + separation * random.normal(size=(n_classes, d, d)) / np.sqrt(d)
    frames = mixing[y] @ random.normal(size=(len(y), d, 4 * d))
    return frames @ frames.mT / (4 * d), y
