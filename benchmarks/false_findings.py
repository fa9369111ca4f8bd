"""How often a flawed study gives a finding, without an effect and with one.

python -m benchmarks.false_findings [STUDIES OF EACH KIND] [--planted] [--only WORD]
"""

import argparse
import zlib
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from benchmarks.flawed_studies import KINDS, Written
from eigenmetric import Covariances, TangentSpace, read_study
from eigenmetric.estimators.classifiers.logistic import Logistic
from eigenmetric.estimators.tangent_ridge import TangentRidge
from eigenmetric.estimators.tuning.folds import Fold
from eigenmetric.evaluation.design.design import Design
from eigenmetric.evaluation.design.nesting import codes_of, first_rows
from eigenmetric.evaluation.design.permutations import Exchangeability
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.screening.screen import screened_design
from eigenmetric.evaluation.statistics.chance import LEVEL, against_chance
from eigenmetric.evaluation.statistics.examination import Examination
from eigenmetric.evaluation.statistics.examine import Questions, examine
from eigenmetric.evaluation.statistics.finding import conclude
from eigenmetric.evaluation.statistics.intervals import jackknife, widest, wilson
from eigenmetric.evaluation.statistics.paired import ROW_MEANS
from eigenmetric.evaluation.summary import Finding
from eigenmetric.features.epochs import Epochs, RawSamples
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import as_spectra
from eigenmetric.study import SLOWEST_EPOCHS, Study

PERMUTATIONS = 199


def designed(X: Any, study: Study, protocol: Protocol | None = None) -> tuple[Any, Design, list[Fold]]:
    """The matrices that a run would use, their design and their folds."""
    spectra = as_spectra(X)
    design, rows, _ = screened_design(replace(study, samples=spectra), protocol or Protocol())
    splits, _ = design.take(rows).splits(np.random.default_rng(0))
    return spectra[rows], design.take(rows), [fold for folds in splits.values() for fold in folds]


@serial_blas()
def examined(X: Any, study: Study, protocol: Protocol | None = None, **changes: Any) -> Examination:
    """As a run with the default settings would, but for the ``changes`` to its ``Questions``."""
    spectra, design, folds = designed(X, study, protocol)
    return examine(spectra, design, Questions(folds, signals=epochs_of(study, design), **changes))


def epochs_of(study: Study, design: Design) -> Epochs | None:
    if (study.sampling_rate or 0) < SLOWEST_EPOCHS:
        return None
    rows = pd.Index(study.ids).get_indexer(design.study.ids)
    return RawSamples(study.series, study.sampling_rate).epochs(rows)


def finding_of(X: Any, study: Study, found: Examination) -> Finding:
    """That of a run with a single method: the tangent space, with logistic or ridge regression."""
    spectra, design, folds = designed(X, study)
    labels, parts, matrices = design.study.labels, [], spectra.matrices()
    for number, (train, test) in enumerate(folds):
        model = make_pipeline(TangentSpace(), Logistic(1.0, class_weight="balanced"))
        model = model if design.problem.has_classes else TangentRidge()
        predicted = model.fit(matrices[train], labels[train]).predict(matrices[test])
        guess = design.problem.dummy(labels[train])
        parts.append(pd.DataFrame({"row": test, "predicted": predicted, "fold": number, "guess": guess}))
    rows = pd.concat(parts, ignore_index=True)
    tested, measure = rows["row"].to_numpy(), design.problem.choosing_measure
    rows = rows.assign(sample=design.study.ids[tested], label=labels[tested])
    units, values = design.independent_units(tested)[1][tested], ROW_MEANS[measure].of_each(rows)
    if not design.problem.has_classes:
        chance = SCORERS[measure].function(rows.assign(predicted=rows["guess"]))
        return conclude(found, rows, units, measure, jackknife(values, 0 * units, units), chance)
    score = jackknife(values, codes_of(labels[tested]), units)
    return conclude(
        found, rows, units, measure, widest(score, wilson(score.value, len(rows))), 1 / len(set(labels))
    )


def true_design_passes(made: Written, seed: int) -> bool:
    """The permutation test alone, on the samples without the flaw, and told what may be shuffled."""
    truth, shrinkage = made.truth, "none" if made.path.suffix == ".npz" else "auto"
    n, random = len(truth.labels), np.random.default_rng(seed)
    units = codes_of(np.arange(n) if truth.units is None else truth.units)
    pools = codes_of((np.zeros(n) if truth.pools is None else truth.pools)[first_rows(units)])
    exchange = Exchangeability(units, pools, np.full(len(pools), False), [], [])
    whole = units if truth.pools is None or truth.units is None else codes_of(truth.pools)
    fold = random.permutation(whole.max() + 1)[whole] % 5
    folds = [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(5)]
    points = TangentSpace().fit_transform(Covariances(shrinkage=shrinkage).fit_transform(truth.series))
    nuisance = np.empty((n, 0)) if truth.covariate is None else truth.covariate[:, None].astype(float)
    if truth.pools is not None and truth.units is None:
        nuisance = np.eye(pools.max() + 1)[pools]
    return against_chance(points, nuisance, truth.labels, exchange, folds, PERMUTATIONS, random).is_passed


def written(name: str, seed: int, folder: Path, effect: float = 0.0) -> Written:
    return KINDS[name].write(folder, np.random.default_rng([seed, zlib.crc32(name.encode())]), effect)


@serial_blas()
def outcome_of(study: Study, seed: int) -> dict[str, bool]:
    found = examined(study.X, study, permutations=PERMUTATIONS, seed=seed)
    is_passed = bool(found.chance and found.chance.is_passed)
    return {
        "test": is_passed,
        "effect": is_passed and finding_of(study.X, study, found).effect == "shown",
        "connections": bool((found.connection_table()["p_adjusted"] < LEVEL).any()),
        "not testable": not found.chance,
    }


@serial_blas()
def outcome(name: str, seed: int, is_planted: bool = False) -> dict[str, bool]:
    """Of one study of this kind."""
    with TemporaryDirectory() as folder:
        made = written(name, seed, Path(folder), (KINDS[name].effect or 0) * is_planted)
        found = outcome_of(read_study(made.path, made.reading), seed)
    return found | ({"true design": true_design_passes(made, seed)} if is_planted else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="?", type=int, default=200)
    parser.add_argument("--planted", action="store_true", help="plant an effect in each kind that has a twin")
    parser.add_argument("--only", action="append", help="run just the kinds with this word in their name")
    asked, shares = parser.parse_args(), {}
    for name, kind in KINDS.items():
        if (kind.effect or not asked.planted) and any(word in name for word in asked.only or [""]):
            table = pd.DataFrame([outcome(name, seed, asked.planted) for seed in range(asked.studies)])
            shares[name] = 100 * table.mean()
            print(
                f"{name:<55}", *(f"{key} {share:5.1f}%  " for key, share in shares[name].items()), flush=True
            )
    mean = pd.DataFrame(shares).mean(axis=1)
    print(f"{'all':<55}", *(f"{key} {share:5.1f}%  " for key, share in mean.items()))


if __name__ == "__main__":
    main()
