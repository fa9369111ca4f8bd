"""How well the saved model's probabilities hold on samples that it had not been fitted on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.methods.calibration import Calibration, calibrate
from eigenmetric.tuning.weights import balancing

_PARTS = 5


@dataclass(frozen=True)
class Reliability:
    """For each held-out prediction: its probability, whether it was right, and its class's weight."""

    confidence: Array
    hits: Array
    weights: Array


def held_out_scores(records: list[dict[str, Any]], classifier: str) -> tuple[Array, Array]:
    """The rows that these records tested, and their scores. A classifier without any has a single vote."""
    scores = [
        one["scores"].get(classifier, (one["predicted"][classifier][:, None] == one["classes"]).astype(float))
        for one in records
    ]
    return np.concatenate([one["rows"] for one in records]), np.concatenate(scores)


def reliability(scores: Array, codes: Array, units: Array, fixed: Calibration | None) -> Reliability:
    """Under a ``fixed`` calibration from other samples, or else under that of the other ``units``."""
    parts = np.unique(units, return_inverse=True)[1] % _PARTS
    probabilities = np.empty(scores.shape)
    for part in np.unique(parts):
        calibration = fixed or calibrate(scores[parts != part], codes[parts != part])
        probabilities[parts == part] = calibration.probabilities(scores[parts == part])
    weights = balancing(codes)
    return Reliability(probabilities.max(axis=1), probabilities.argmax(axis=1) == codes, weights)
