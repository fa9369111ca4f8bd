"""The protocols of brain-computer interfaces, which give each subject (each group) a split and a score."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.notes import listing
from eigenmetric.study import Study

_NEEDS = {
    "within-subject": "two classes to train on, and samples to test",
    "across-sessions": "two sessions or more, with two classes in those to train on",
    "across-subjects": "other subjects with two classes between them",
}


def subject_splits(study: Study, protocol: Protocol) -> tuple[dict[str, list[Fold]], list[str]]:
    """Each subject's folds, and a note on any subject that the protocol cannot score."""
    if protocol.kind == "across-sessions" and study.sessions is None:
        raise InputError("The protocol across-sessions needs each sample's session. Add a column session.")
    subjects = np.full(len(study.ids), "all") if study.groups is None else study.groups
    splits, unscored = {}, []
    for subject in np.unique(subjects).tolist():
        folds = _folds(study, protocol, subjects == subject)
        if folds and all(len(test) and len(np.unique(study.labels[train])) > 1 for train, test in folds):
            splits[subject] = folds
        else:
            unscored.append(subject)
    needs = f"The protocol {protocol.kind} needs for each subject {_NEEDS[protocol.kind]}."
    if not splits:
        raise InputError(
            f"{needs} None has that. Give each sample its group, or choose another protocol.kind."
        )
    return splits, [f"{needs} These have no score: {listing(unscored)}."] if unscored else []


def uses_given_split(study: Study, protocol: Protocol) -> bool:
    return protocol.prefer_given and study.split is not None and protocol.kind != "across-subjects"


def blocks(rows: Array, labels: Array, n_folds: int) -> list[Fold]:
    """Folds of ``rows`` that each test a stretch of every class, since neighbours in time are alike."""
    fold = np.empty(len(rows), dtype=int)
    for label in np.unique(labels[rows]):
        members = labels[rows] == label
        fold[members] = np.arange(members.sum()) * n_folds // members.sum()
    return [(rows[fold != number], rows[fold == number]) for number in np.unique(fold)]


def _folds(study: Study, protocol: Protocol, own: Array) -> list[Fold]:
    rows = np.flatnonzero(own)
    if protocol.kind == "across-subjects":
        return [(np.flatnonzero(~own), rows)]
    sessions = study.sessions if protocol.kind == "across-sessions" else None
    if study.split is not None and uses_given_split(study, protocol):
        train, test = (rows[study.split[rows] == part] for part in ("train", "test"))
        if sessions is not None and (
            shared := sorted(set(sessions[train].tolist()) & set(sessions[test].tolist()))
        ):
            raise InputError(
                f"The given split has the session {shared[0]} of {study.ids[rows[0]]} on both sides, "
                "so it does not "
                "test across sessions. Leave protocol.prefer_given out, or choose within-subject."
            )
        return [(train, test)]
    if sessions is None:
        return blocks(rows, study.labels, protocol.n_splits)
    return [(rows[sessions[rows] != one], rows[sessions[rows] == one]) for one in np.unique(sessions[rows])]
