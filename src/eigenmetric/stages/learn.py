"""Training parts → learned metrics."""

from typing import Any

from eigenmetric.stages.chains import Step, build, fit_chain, measured
from eigenmetric.stages.job import Job
from eigenmetric.stages.tasks import Unit, take, units
from eigenmetric.storage.objects import read_object, write_object


def run(job: Job) -> None:
    """Write, for each task, split and variant, each fold's chain of learners with what it cost."""
    mined = read_object(job.paths("triplets")[0], "triplets") if job.paths("triplets") else {}
    models = {}
    for unit in units(job):
        for variant, steps in job.settings["variants"].items():
            fits = models[(*unit.name, variant)] = _fit(
                unit, steps, job.settings["seed"], mined.get(unit.name)
            )
            print(*unit.name, variant, f"{sum(fit['seconds'] for fit in fits):.1f} s", flush=True)
    write_object(job.output, "models", models)


def _fit(unit: Unit, steps: list[Step], seed: int, mined: dict[str, Any] | None) -> list[dict[str, Any]]:
    trains = [train for train, _ in unit.folds]
    first = build(steps[0], unit.X, seed)
    if trains and len(steps) == 1 and hasattr(first, "_fit_folds"):
        with measured() as cost:
            learners = first._fit_folds(unit.X, unit.labels, unit.groups, trains, mined and mined["triplets"])
        seconds = (cost.seconds + (mined["seconds"] if mined else 0.0)) / len(trains)
        return [{"chain": [learner], "seconds": seconds, "warnings": cost.warnings} for learner in learners]
    fits = []
    for train in trains:
        with measured() as cost:
            chain = fit_chain(steps, take(unit.X, train), unit.labels[train], unit.groups_of(train), seed)
        fits.append({"chain": chain, "seconds": cost.seconds, "warnings": cost.warnings})
    return fits
