"""The protocols of brain-computer interfaces, which give each subject a split and a score."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.nesting import codes_of, group_noun, is_mixed
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.design.whole_units import stretches
from eigenmetric.notes import listing
from eigenmetric.study import Study

_NEEDS = {
    "within-subject": "two classes to train on, and samples to test",
    "across-sessions": "two sessions or recordings, with two classes in those to train on",
    "across-subjects": "other subjects with two classes between them",
}


def subject_column(study: Study) -> str | None:
    """The column whose every value gets a split: the groups, unless they are recordings or hold subjects.

    None if all the samples count as one subject's.
    """
    if study.groups is None:
        return None
    if group_noun(study) == "recording":
        return None if study.subjects is None else "subject"
    if study.subjects is None or len(set(study.subjects)) == len(study):
        return "group"
    return "subject" if is_mixed(codes_of(study.groups), study.subjects).any() else "group"


def subject_splits(
    study: Study, protocol: Protocol, units: Array, ranks: Array
) -> tuple[dict[str, list[Fold]], list[str]]:
    """Each subject's folds, and a note on any subject that the protocol cannot score."""
    if protocol.kind == "across-sessions" and _sessions(study) is None:
        raise InputError("The protocol across-sessions needs each sample's session. Add a column session.")
    subjects = study.column(subject_column(study) or "")
    subjects = np.full(len(study), "all") if subjects is None else subjects
    splits, unscored = {}, []
    for subject in np.unique(subjects).tolist():
        folds = _folds(study, protocol, subjects == subject, units, ranks)
        if folds and all(len(test) and len(np.unique(study.labels[train])) > 1 for train, test in folds):
            splits[subject] = folds
        else:
            unscored.append(subject)
    needs = f"The protocol {protocol.kind} needs for each subject {_NEEDS[protocol.kind]}."
    if not splits:
        remedy = "Choose" if subject_column(study) else "Give the data a column subject, or choose"
        raise InputError(f"{needs} None has that. {remedy} another protocol.kind.")
    return splits, [f"{needs} These have no score: {listing(unscored)}."] if unscored else []


def uses_given_split(study: Study, protocol: Protocol) -> bool:
    return protocol.prefer_given and study.split is not None and protocol.kind != "across-subjects"


def _sessions(study: Study) -> Array | None:
    """Where none are named, each recording is one."""
    return study.column("recording") if study.sessions is None else study.sessions


def _folds(study: Study, protocol: Protocol, own: Array, units: Array, ranks: Array) -> list[Fold]:
    rows = np.flatnonzero(own)
    if protocol.kind == "across-subjects":
        return [(np.flatnonzero(~own), rows)]
    sessions = _sessions(study) if protocol.kind == "across-sessions" else None
    if study.split is not None and uses_given_split(study, protocol):
        train, test = (rows[study.split[rows] == part] for part in ("train", "test"))
        if sessions is not None and (shared := np.intersect1d(sessions[train], sessions[test]).tolist()):
            raise InputError(
                f"The given split has the session {shared[0]} of {study.ids[rows[0]]} on both sides, so it "
                "does not test across sessions. Leave protocol.prefer_given out, or choose within-subject."
            )
        return [(train, test)]
    if sessions is not None:
        return _each_held_out(rows, sessions[rows])
    if (recordings := study.column("recording")) is not None:
        codes = codes_of(recordings[rows])
        folds = _each_held_out(rows, codes * min(protocol.n_splits, codes.max() + 1) // (codes.max() + 1))
        if all(set(study.labels[test]) <= set(study.labels[train]) for train, test in folds):
            return folds
    return stretches(rows, study.labels, units, ranks, protocol.n_splits)


def _each_held_out(rows: Array, parts: Array) -> list[Fold]:
    return [(rows[parts != part], rows[parts == part]) for part in np.unique(parts)]
