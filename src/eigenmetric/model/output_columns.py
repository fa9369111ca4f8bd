"""The columns that ``eigenmetric predict`` prints: labels, probabilities and nearest neighbours."""

from copy import deepcopy

import numpy as np
from sklearn.base import is_regressor

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.model.building import call, transform
from eigenmetric.model.classify import decision_scores
from eigenmetric.model.labelling import Assignment
from eigenmetric.model.similarity import distance_name, nearest_samples
from eigenmetric.model.training import Training

Columns = dict[str, Array]


def labels(assignment: Assignment, X: Array) -> Columns:
    return {"label": call(assignment.model, "predict", X, metadata=assignment.metadata)}


def probabilities(assignment: Assignment, X: Array, predicted: Array, remarks: list[str]) -> Columns:
    """A run's model has a calibration. Any other gives probabilities only if it has its own."""
    model, metadata = assignment.model, assignment.metadata
    if is_regressor(model) or not hasattr(model, "classes_"):
        raise InputError("it predicts numbers, which have no probabilities. Leave --proba out.")
    if calibration := getattr(model, "calibration_", None):
        scores = decision_scores(model, X, metadata, len(model.classes_))
        votes = (predicted[:, None] == model.classes_).astype(float)
        shares = calibration.probabilities(votes if scores is None else scores)
        remarks.append("The probabilities are calibrated on held-out samples, for equally common classes.")
        if calibration.is_borrowed:
            remarks.append(
                "That used each subject's own model. This one is fitted on all subjects, and may be right "
                "less often than it says. To calibrate it for new subjects, run the protocol across-subjects."
            )
    elif hasattr(model, "predict_proba"):
        shares = call(model, "predict_proba", X, metadata=metadata)
        remarks.append("The probabilities are the model's own. No run has calibrated them.")
    else:
        raise InputError(
            "it has no probabilities of its own, and no run has calibrated its scores. For --proba, make it "
            "anew with `eigenmetric run --data`, or save an AutoClassifier."
        )
    return {f"proba_{name}": column for name, column in zip(model.classes_, shares.T, strict=True)}


def neighbours(
    assignment: Assignment, X: Array, training: Training | None, k: int, remarks: list[str]
) -> Columns:
    """The ids of the ``k`` nearest training samples, each with its distance."""
    model, metadata = assignment.model, assignment.metadata
    *learners, last = [step for _, step in model.steps] if hasattr(model, "steps") else [model]
    if training is None and not isinstance(last, KNN):
        raise InputError(
            "it does not keep its training samples. For --neighbours, make it anew with "
            "`eigenmetric run --data`, or save a model that ends in KNN."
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
