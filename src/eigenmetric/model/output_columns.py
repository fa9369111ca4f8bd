"""The columns that ``eigenmetric predict`` prints after the label: probabilities and nearest neighbours."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.model.building import Metadata, call, transform
from eigenmetric.model.similarity import distance_name, nearest_samples
from eigenmetric.model.training import Training

Columns = dict[str, Array]


def probabilities(model: Any, X: Array, metadata: Metadata, classes: Array, remarks: list[str]) -> Columns:
    """For each of the ``classes``.

    A run's model has a calibration; any other needs probabilities of its own.
    """
    if is_regressor(model) or not hasattr(model, "classes_"):
        raise InputError("it predicts numbers, which have no probabilities. Leave --proba out.")
    if not hasattr(model, "predict_proba"):
        raise InputError(
            "it has no probabilities of its own, and no run has calibrated its scores. For --proba, make it "
            "anew with `eigenmetric run --data`, or save an AutoClassifier."
        )
    if not (calibration := getattr(model, "calibration_", None)):
        remarks.append("The probabilities are the model's own. No run has calibrated them.")
    elif calibration.is_borrowed:
        remarks.append(
            "The probabilities are those of each subject's own model, and not of this one. Run it again."
        )
    else:
        remarks.append("The probabilities are calibrated on held-out samples, for equally common classes.")
    shares = call(model, "predict_proba", X, metadata=metadata) @ (model.classes_[:, None] == classes)
    return {f"proba_{name}": column for name, column in zip(classes, shares.T, strict=True)}


def neighbours(
    model: Any, X: Array, metadata: Metadata, training: Training | None, k: int, remarks: list[str]
) -> Columns:
    """The ids of the ``k`` nearest training samples, each with its distance."""
    *learners, last = [step for _, step in model.steps] if hasattr(model, "steps") else [model]
    if training is None and not isinstance(last, KNN):
        raise InputError(
            "it does not keep its training samples. For --neighbours, use the model that "
            "`eigenmetric run --data` wrote, or save one that ends in KNN."
        )
    ids = training.ids if training else np.arange(len(last.codes_))
    if k > len(ids):
        raise InputError(f"--neighbours is {k}, but it was trained on {len(ids)} samples. Ask for fewer.")
    if training:
        indices, distances = nearest_samples(model, X, metadata, training.samples, training.metadata, k)
        remarks.append(f"The neighbours go by {distance_name(model)}.")
    else:
        distances, indices = (
            deepcopy(last).set_params(n_neighbors=k).kneighbors(transform(learners, X, metadata))
        )
        remarks.append("The model keeps no ids, so a neighbour is its place in the training data, from 0.")
    columns: Columns = {}
    for rank in range(k):
        columns |= {
            f"neighbour_{rank + 1}": ids[indices[:, rank]],
            f"distance_{rank + 1}": distances[:, rank],
        }
    return columns
