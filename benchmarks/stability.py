"""Is α-CML's instability on HDM05 the fault of our solver? python -m benchmarks.stability --data-dir DIR

It fits ``AlphaCML`` and a plain Algorithm 1, which shares no solver code with it, to the same perturbed
matrices. Then it does so under other rules for tied eigenvalues, and writes the table of docs/stability.md.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.data import found
from eigenmetric import AlphaCML
from eigenmetric.arrays import Array
from eigenmetric.datasets import hdm05
from eigenmetric.evaluation.perturbation import perturbed
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.spectra import TIE_TOLERANCE, Spectra
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.workflow.config.resolve import resolve

PAGE = Path(__file__).parents[1] / "docs" / "stability.md"
START, END = "<!-- solvers -->", "<!-- /solvers -->"
N_DRAWS = 30
TIE_RULES = {"Within 1e-6 (the default)": TIE_TOLERANCE, "Within 1e-3": 1e-3, "Never": -1.0}


def plain_algorithm_1(spectra: Spectra, y: Array, like: AlphaCML) -> Array:
    """α, with a matrix written out for each triplet, under the settings of ``like``."""
    distances = cdist(*[_logarithms(spectra, np.ones(spectra.d))] * 2)
    np.fill_diagonal(distances, np.inf)
    forms = np.array(
        [
            _form(spectra, i, k) - _form(spectra, i, j)
            for i, row in enumerate(distances)
            for j in np.argsort(np.where(y == y[i], row, np.inf))[: like.n_neighbors]
            for k in np.flatnonzero((y != y[i]) & (row < row[j])).tolist()
        ]
    )

    def objective(alpha: Array, margin: float) -> float:
        return -margin + like.penalty * np.maximum(0, margin - forms @ alpha @ alpha).sum()

    alpha = np.ones(spectra.d) / np.sqrt(spectra.d)
    for _ in range(like.max_iter):
        margins = forms @ alpha @ alpha
        margin = max(margins.min(), 0)
        if not (violated := margins < margin).any():
            break
        direction = _leading(forms[violated].sum(axis=0))
        plane = np.linalg.qr(np.c_[alpha, direction])[0]
        old, new = (np.outer(one @ plane, one @ plane) for one in (alpha, direction))
        steps = [plane @ _leading((1 - share) * old + share * new) for share in 0.5 ** np.arange(12)]
        values, before = [objective(step, margin) for step in steps], objective(alpha, margin)
        if min(values) >= before:
            break
        alpha = steps[int(np.argmin(values))]
        if before - min(values) <= like.tol * abs(before):
            break
    return alpha


def _leading(matrix: Array) -> Array:
    return np.linalg.eigh(matrix)[1][:, -1]


def _averaging(spectra: Spectra, sample: int) -> Array:
    """The matrix that averages α over each block of that sample's tied eigenvalues."""
    blocks = np.cumsum(~spectra.tied[sample])
    same = blocks[:, None] == blocks
    return same / same.sum(axis=1)


def _form(spectra: Spectra, x: int, y: int) -> Array:
    """M, such that αᵀMα is the squared distance of the two samples."""
    (U, V), (a, b) = spectra.vectors[[x, y]], spectra.log_values[[x, y]]
    P, Q = _averaging(spectra, x), _averaging(spectra, y)
    cross = P @ ((U.T @ V) ** 2 * np.outer(a, b)) @ Q
    return P * a**2 @ P + Q * b**2 @ Q - cross - cross.T


def _logarithms(spectra: Spectra, alpha: Array) -> Array:
    """Of each X(α), flattened."""
    powers = np.array([_averaging(spectra, sample) @ alpha for sample in range(len(spectra))])
    logarithms = (spectra.vectors * (powers * spectra.log_values)[:, None]) @ spectra.vectors.mT
    return logarithms.reshape(len(spectra), -1)


def _with_ties(spectra: Spectra, tolerance: float) -> Spectra:
    gaps = np.abs(np.diff(spectra.log_values, axis=1, prepend=np.inf))
    return spectra if tolerance == TIE_TOLERANCE else replace(spectra, tied=gaps <= tolerance)


def accuracies(spectra: Spectra, y: Array, trains: Array, tolerance: float) -> Array:
    """(draws, 2): of 1-NN in per cent, after our solver and after the plain one."""
    scored, rows = _with_ties(spectra, tolerance), np.flatnonzero(trains)
    scores = np.empty((N_DRAWS, 2))
    for draw in range(N_DRAWS):
        drawn = perturbed(spectra, rows, np.random.default_rng(draw)) if draw else spectra
        training = _with_ties(drawn, tolerance)[rows]
        ours = AlphaCML().fit(training, y[rows])
        for solver, alpha in enumerate([ours.alpha_, plain_algorithm_1(training, y[rows], ours)]):
            points = _logarithms(scored, alpha)
            nearest = cdist(points[~trains], points[trains]).argmin(axis=1)
            scores[draw, solver] = 100 * np.mean(y[trains][nearest] == y[~trains])
    return scores


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.stability", description=__doc__)
    parser.add_argument("--data-dir", required=True, type=Path, metavar="DIR", help="holds hdm05")
    config = resolve([])
    study = hdm05.read(found("hdm05", parser.parse_args().data_dir))
    study = describe(study, Descriptor.model_validate(config.representations["hdm05"]["cov"]))
    assert study.groups is not None
    trains = np.isin(study.groups, config.experiments["hdm05"].protocol.train_groups)
    lines = [
        "| Eigenvalues count as tied | Solver | Lowest | Median | Highest | Draws that equal ours |",
        "|---|---|---:|---:|---:|---:|",
    ]
    for rule, tolerance in TIE_RULES.items():
        ours, plain = accuracies(as_spectra(np.stack(study.samples)), study.labels, trains, tolerance).T
        for solver, scores in {"Ours": ours, "Plain": plain}.items():
            figures = " | ".join(f"{one:.1f}" for one in np.percentile(scores, [0, 50, 100]))
            equal = f"{np.sum(plain == ours)} of {N_DRAWS}" if scores is plain else ""
            lines.append(f"| {rule} | {solver} | {figures} | {equal} |")
            print(lines[-1], flush=True)
    page = PAGE.read_text("utf-8")
    PAGE.write_text("\n".join([page[: page.index(START)] + START, *lines, page[page.index(END) :]]), "utf-8")


if __name__ == "__main__":
    main()
