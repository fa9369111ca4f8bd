"""How often a study without an effect gives a finding: python -m benchmarks.false_findings [STUDIES]"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.design import design_of
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.statistics.chance import LEVEL
from eigenmetric.evaluation.statistics.examination import Examination
from eigenmetric.evaluation.statistics.examine import Questions, examine
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.study import Study, metadata_table

KINDS = (
    "independent samples",
    "sites that differ in their share of patients",
    "patients with several scans",
    "both of these",
    "trials within subjects",
    "sessions of one label within subjects",
    "an age that goes with the label",
    "a number to predict, and sites",
    "few patients with one scan, many controls with four",
    "drift, and tasks in an order of each subject's own",
    "an age that goes with the label only weakly",
)
_CHANNELS, _TIME_POINTS = 6, 40


def null_study(kind: int, seed: int) -> tuple[Array, Study]:
    """Sites, subjects, sessions and age each mix the channels in their own way. The label never does."""
    random = np.random.default_rng([kind, seed])
    has_sites, has_trials, has_drift = kind in (1, 3, 7), kind in (4, 5, 9), kind in (6, 9, 10)
    n_subjects = 8 if has_trials else int(random.integers(40, 80))
    repeats = random.integers(1, 5, n_subjects) if kind in (2, 3) else np.full(n_subjects, 1)
    repeats = np.where(np.arange(n_subjects) < 15, 1, 4) if kind == 8 else repeats
    subject = np.repeat(np.arange(n_subjects), 12 if has_trials else repeats)
    n, site, age = len(subject), subject % 4, random.normal(size=n_subjects)[subject]
    age = np.resize(np.linspace(-1.5, 1.5, 12), n) if kind == 9 else age
    session = np.arange(n) // 3
    leans = {
        6: 2 * age,
        8: np.where(subject < 15, 50, -50),
        9: 3 * age * (subject % 2 * 2 - 1),
        10: 0.6 * age,
    }
    lean = 1.5 * (site % 2 * 2 - 1) if has_sites else leans.get(kind, 0)
    drawn = lean + random.logistic(size=n)[{4: np.arange(n), 5: session, 9: np.arange(n)}.get(kind, subject)]

    def mixing(codes: Array, size: float) -> Array:
        return size * random.normal(size=(codes.max() + 1, _CHANNELS, _CHANNELS))[codes]

    mixed = np.eye(_CHANNELS) + mixing(subject, 0.15) + has_sites * mixing(site, 0.2)
    mixed += (kind == 5) * mixing(session, 0.15) + has_drift * age[:, None, None] * mixing(0 * site, 0.1)
    series = mixed @ random.normal(size=(n, _CHANNELS, _TIME_POINTS))
    labels = drawn.round(3) if kind == 7 else np.where(drawn > 0, "patient", "control")
    table = metadata_table(
        id=np.arange(n).astype(str),
        label=labels,
        group=subject.astype(str) if n > n_subjects else None,
        session=(session % 4).astype(str) if kind == 5 else None,
        site=site.astype(str) if has_sites else None,
    )
    study = Study("matrix", [], table.assign(age=age.round(3)), covariates=["age"])
    return series @ series.mT / _TIME_POINTS, study


@serial_blas()
def examined(X: Array, study: Study, protocol: Protocol | None = None, **changes: Any) -> Examination:
    """As a run with the default settings would, but for the ``changes`` to its ``Questions``."""
    design = design_of(study, protocol or Protocol())
    splits, _ = design.splits(np.random.default_rng(0))
    return examine(
        as_spectra(X), design, Questions([fold for folds in splits.values() for fold in folds], **changes)
    )


def findings(n_studies: int, permutations: int = 1000) -> pd.DataFrame:
    """A row for each study: whether the test against chance passed, and whether any connection did."""
    rows = []
    for seed in range(n_studies):
        kind = seed % len(KINDS)
        found = examined(*null_study(kind, seed), permutations=permutations, seed=seed)
        assert found.chance
        rows.append(
            (KINDS[kind], found.chance.is_passed, (found.connection_table()["p_adjusted"] < LEVEL).any())
        )
    return pd.DataFrame(rows, columns=["study", "chance", "connections"])


if __name__ == "__main__":
    table = findings(int(sys.argv[1]) if sys.argv[1:] else 200)
    shares = table.groupby("study", sort=False).mean()
    shares.loc[f"all {len(table)}"] = table[["chance", "connections"]].mean()
    print((100 * shares).round(1).to_string(header=["chance, %", "connections, %"]))
