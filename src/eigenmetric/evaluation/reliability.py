"""How well the saved model's probabilities hold on samples that it had not been fitted on."""

from dataclasses import dataclass

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.calibration import Calibration, calibrate
from eigenmetric.estimators.tuning.weights import balancing
from eigenmetric.evaluation.predictions import Predictions

_PARTS = 5


@dataclass(frozen=True)
class Reliability:
    """For each held-out prediction: its probability, whether it was right, and its class's weight."""

    confidence: Array
    hits: Array
    weights: Array


def held_out_scores(predictions: list[Predictions], classifier: str) -> tuple[Array, Array]:
    """The rows that were tested, and their scores. A classifier without any has a single vote."""
    scores = [
        one.answers.scores.get(classifier, one.answers.predicted[classifier][:, None] == one.classes)
        for one in predictions
    ]
    return np.concatenate([one.answers.rows for one in predictions]), np.concatenate(scores, dtype=float)


def reliability(scores: Array, codes: Array, units: Array, fixed: Calibration | None) -> Reliability:
    """Under a ``fixed`` calibration from other samples, or else under that of the other ``units``."""
    parts = np.unique(units, return_inverse=True)[1] % _PARTS
    probabilities = np.empty(scores.shape)
    for part in np.unique(parts):
        calibration = fixed or calibrate(scores[parts != part], codes[parts != part])
        probabilities[parts == part] = calibration.probabilities(scores[parts == part])
    weights = balancing(codes)
    return Reliability(probabilities.max(axis=1), probabilities.argmax(axis=1) == codes, weights)
