"""Series and skeletons as tables with a row for each frame and a column for each feature."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError


def frame_features(item: Array, features: str) -> Array:
    """(frames, d) from a (time, channel) series or a (time, joint, 3) skeleton, as x, y, z for each joint.

    ``motion`` is [Pₜ, Pₜ₊₁ − Pₜ₋₁] and ``differences`` is [Pₜ − Pₜ₋₁, Pₜ₊₁ − Pₜ]; both lose the first
    and the last frame. Any other name keeps Pₜ.
    """
    needed = 4 if features in ("motion", "differences") else 2
    if len(item) < needed:
        raise InputError(f"too short: at least {needed} frames are needed. Leave such samples out.")
    P = np.asarray(item, dtype=np.float64).reshape(len(item), -1)
    if features == "motion":
        return np.hstack([P[1:-1], P[2:] - P[:-2]])
    if features == "differences":
        steps = np.diff(P, axis=0)
        return np.hstack([steps[:-1], steps[1:]])
    return P


def normalise(table: Array) -> Array:
    """Centre each row, then scale each column to unit length. A column of zeros stays so."""
    centred = table - table.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 0, lengths, 1)


def flat_columns(table: Array) -> Array:
    """(d,): whether a column is constant, up to rounding at its own size."""
    high, low = table.max(axis=0), table.min(axis=0)
    return high - low <= 1e-14 * np.maximum(high, -low)
