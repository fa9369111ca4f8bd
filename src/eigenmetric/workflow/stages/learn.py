"""Training parts → learned metrics."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenmetric.estimators.protocols import FitsFolds
from eigenmetric.evaluation.candidates import perturbation_of
from eigenmetric.evaluation.design.splits import named_random
from eigenmetric.evaluation.perturbation import perturbed
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.model.building import fit_learners, make_steps
from eigenmetric.model.cost import measured
from eigenmetric.model.step import Step
from eigenmetric.storage.objects import read_object, write_object
from eigenmetric.workflow.stages.inputs import SplitData, splits_of_batch
from eigenmetric.workflow.stages.records import FittedLearners, MinedTriplets
from eigenmetric.workflow.stages.settings import Batch


@serial_blas()
def run(
    matrices: list[Path],
    splits: list[Path],
    triplets: Path | None,
    models: Path,
    *,
    batch: Batch,
    variants: dict[str, list[Step]],
    seed: int,
) -> None:
    """Write, for each task, split and variant, each fold's learners with what it cost."""
    mined = read_object(triplets, "triplets") if triplets else {}
    fitted = {}
    for data in splits_of_batch(matrices, splits, batch):
        for variant, steps in variants.items():
            fits = fitted[(*data.name, variant)] = _fit(
                _seen_by(variant, data, seed), steps, seed, mined.get(data.name)
            )
            print(*data.name, variant, f"{sum(fit.seconds for fit in fits):.1f} s", flush=True)
    write_object(models, "models", fitted)


def _seen_by(variant: str, data: SplitData, seed: int) -> SplitData:
    """A perturbed variant gets the same samples under every method. The classifiers get the given ones."""
    if not (perturbation_of(variant) and data.folds):
        return data
    rows = np.unique(np.concatenate([train for train, _ in data.folds]))
    return replace(data, X=perturbed(data.X, rows, named_random(seed, variant)))


def _fit(data: SplitData, steps: list[Step], seed: int, mined: MinedTriplets | None) -> list[FittedLearners]:
    trains = [train for train, _ in data.folds]
    first, *others = make_steps(steps, seed)
    if trains and not others and isinstance(first, FitsFolds):
        with measured() as cost:
            groups, triplets = data.fit_params.get("groups"), mined.of_folds if mined else None
            learners = first.fit_folds(data.X, data.labels, groups, trains, triplets)
        seconds = (cost.seconds + (mined.seconds if mined else 0.0)) / len(trains)
        return [FittedLearners([learner], seconds, cost.warnings) for learner in learners]
    fits = []
    for train in trains:
        made = make_steps(steps, seed)
        with measured() as cost:
            fit_learners(made, data.samples(train), data.labels[train], data.params(train))
        fits.append(FittedLearners(made, cost.seconds, cost.warnings))
    return fits
