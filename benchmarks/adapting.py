"""Adapting beside its alternatives: python -m benchmarks.adapting FOLDER [--data-dir DIR]"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pyriemann.classification import MDM
from pyriemann.transfer import MDWM, TLRotate, encode_domains
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score

from benchmarks import peers
from benchmarks.fields import Field, Fold, new_groups, read_fields
from eigenmetric import AdaptiveClassifier, Align, AutoClassifier
from eigenmetric.arrays import Array

_FEWEST_LEFT = 3
"""A subject is scored at a number of labels only if so many samples of each class are left."""


def _scores(field: Field, fold: Fold, sizes: list[int], seed: int) -> list[dict[str, Any]]:
    """A row for each new subject of the fold, number of labels and method."""
    assert field.groups is not None
    train, groups, y, rows = fold.train, field.groups, field.y, []
    model, align = AdaptiveClassifier().fit(field.X[train], y[train], groups[train]), Align()
    others = align.fit_transform(field.X[train], domains=groups[train])
    unadapted, centred = (
        AutoClassifier().fit(others, y[train], groups[train]),
        peers.recentred(field.X[train], groups[train]),
    )
    fitted = {
        name: clone(peer).fit(centred, y[train]) for name, peer in peers.classifiers(len(set(y))).items()
    }
    for subject in np.unique(groups[fold.test]):
        own = np.flatnonzero(groups == subject)
        X, labels, random = field.X[own], y[own], np.random.default_rng(seed)
        aligned, theirs = align.transform(X, groups[own]), peers.recentred(X, groups[own])
        members = [random.permutation(np.flatnonzero(labels == name)) for name in np.unique(y)]
        for size in (size for size in sizes if size + _FEWEST_LEFT <= min(map(len, members))):
            known = np.isin(np.arange(len(own)), [some[:size] for some in members])
            adapted = model.adapt(X, np.where(known, labels, np.array(None)), balanced=True)
            predicted = {"AdaptiveClassifier": adapted.predict(X)}
            if size:
                both = np.concatenate([others, aligned[known]]), np.append(y[train], labels[known])
                pooled = AutoClassifier().fit(*both, np.append(groups[train], groups[own][known]))
                predicted["ours: pooled"] = pooled.predict(aligned)
                predicted["ours: alone"] = (
                    AutoClassifier().fit(aligned[known], labels[known]).predict(aligned)
                )
                predicted |= dict(_transfer(centred, y[train], theirs, labels, known))
            else:
                predicted["ours: aligned"] = unadapted.predict(aligned)
                predicted |= {
                    f"pyRiemann: centred, {name}": peer.predict(theirs) for name, peer in fitted.items()
                }
            rows += [
                {"Labels": size, "Set": field.name, "method": name}
                | {"score": 100 * balanced_accuracy_score(labels[~known], found[~known])}
                for name, found in predicted.items()
            ]
    return rows


def _transfer(
    source: Array, of_source: Array, X: Array, labels: Array, known: Array
) -> Iterator[tuple[str, Array]]:
    """pyRiemann's pipelines for a few labels, on matrices that are centred on each subject's mean."""
    both, names = np.concatenate([source, X[known]]), np.append(of_source, labels[known]).astype(str)
    domains = np.repeat(["source", "target"], [len(source), known.sum()])
    _, encoded = encode_domains(both, names, domains)
    by_name = dict(zip(labels.astype(str), labels, strict=True))

    def named(found: Array) -> Array:
        return np.array([by_name[name] for name in found])

    yield "pyRiemann: MDWM", named(MDWM(0.5, "target").fit(both, encoded).predict(X))
    with warnings.catch_warnings(action="ignore"):
        rotated = TLRotate("target", metric="euclid").fit_transform(both, encoded)
    yield "pyRiemann: rotated, MDM", named(MDM().fit(rotated, names).predict(X))
    # The few labels of the subject count as much as all of the others'.
    weights = np.where(domains == "target", len(source) / known.sum(), 1)
    svm = peers.classifiers(len(by_name))["TS, RBF SVM"].fit(both, names, svc__sample_weight=weights)
    yield "pyRiemann: centred, pooled, TS, RBF SVM", named(svm.predict(X))


def render(scores: pd.DataFrame) -> str:
    """Of our alternatives and of pyRiemann's pipelines, the best on each set stands for all."""
    lines = [
        "| Labels of each class | Set | AdaptiveClassifier | Align and AutoClassifier | pyRiemann's best | "
        "Which is |"
    ]
    lines.append("| ---: | --- | ---: | ---: | ---: | --- |")
    for (size, name), part in scores.groupby(["Labels", "Set"]):
        means = part.groupby("method")["score"].mean()
        ours, theirs = (means.filter(like=f"{side}: ") for side in ("ours", "pyRiemann"))
        cells = f"{means['AdaptiveClassifier']:.1f} | {ours.max():.1f} | {theirs.max():.1f}"
        lines.append(f"| {size} | {name} | {cells} | {str(theirs.idxmax()).partition(': ')[2]} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=".npz files with X, y and groups")
    parser.add_argument("--data-dir", type=Path, help="holds bci_iv2a, which is then scored too")
    parser.add_argument("--labels", type=int, nargs="+", default=[0, 5, 20], help="of each class")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    folds = [
        (one, fold)
        for one in read_fields(asked.folder, asked.data_dir)
        for fold in new_groups(one, asked.seed)
    ]
    rows = Parallel(n_jobs=-1, batch_size=1)(
        delayed(_scores)(*trial, asked.labels, asked.seed) for trial in folds
    )
    print(render(pd.DataFrame([row for of_fold in rows for row in of_fold])))


if __name__ == "__main__":
    main()
