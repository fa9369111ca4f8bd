"""From a checked config to the list of all jobs."""

from typing import Any

from eigenmetric.datasets.locate import Unavailable
from eigenmetric.errors import InputError
from eigenmetric.pipeline.experiments import ExperimentJobs
from eigenmetric.pipeline.jobs import JobList
from eigenmetric.pipeline.methods import METHODS
from eigenmetric.pipeline.schema import PLACE_KEYS, Config, Experiment
from eigenmetric.pipeline.sources import Data, known_data, own_data


def add_jobs(jobs: JobList, config: Config, download: bool) -> dict[str, str]:
    """Add every job of the run, and return the gaps: why an experiment cannot run, and the remedy.

    With ``download``, missing data is fetched now, so that no job needs a network.
    """
    chosen: dict[str, tuple[Experiment, Data]] = {}
    if config.data:
        data = own_data(jobs, config, config.data)
        chosen[data.name] = Experiment(dataset=config.data.name, **dict(config.comparison)), data
    found: dict[str, Data | Unavailable] = {}
    gaps = {}
    for name in config.chosen:
        experiment = config.experiments[name]
        if experiment.dataset not in found:
            try:
                found[experiment.dataset] = known_data(jobs, config, experiment.dataset, download)
            except Unavailable as error:
                found[experiment.dataset] = error
        if isinstance(outcome := found[experiment.dataset], Data):
            chosen[name] = experiment, outcome
        else:
            gaps[name] = str(outcome)
    if not chosen:
        raise InputError("\n".join(["No experiment can run.", *dict.fromkeys(gaps.values())]))

    planned = {name: ExperimentJobs(jobs, config, name, *pair) for name, pair in chosen.items()}
    entries = [own.entry for own in planned.values()]
    used = {method for experiment, _ in chosen.values() for method in experiment.methods}
    settings = {
        "config": _shareable(config, {name: experiment for name, (experiment, _) in chosen.items()}),
        "experiments": entries,
        "gaps": gaps,
        "titles": {name: METHODS[name].title for name in used},
        "data": {
            own["dataset"]: data.record for own, (_, data) in zip(entries, chosen.values(), strict=True)
        },
        "fingerprints": {name: own.fingerprints for name, own in planned.items()},
    }
    inputs = {role: sources for own in planned.values() for role, sources in own.results.items()}
    tables = [f"{name}/{table}.csv" for name in planned for table in ("predictions", "timings")]
    context = {"code": jobs.code_digest()}
    summary = jobs.add("summarise", "", "", settings, inputs, context=context, outputs=tables)
    jobs.add("report", "", "", settings, {**inputs, "summary": [summary, (summary, 3)]})
    return gaps


def _shareable(config: Config, experiments: dict[str, Experiment]) -> dict[str, Any]:
    """The resolved config, as far as it bears on this run, and without the folders of this machine."""
    shown = config.model_dump(mode="json", exclude={*PLACE_KEYS, "experiments"})
    asked = {name: config.experiments[name] for name in config.chosen} | experiments
    shown["experiments"] = {name: experiment.model_dump(mode="json") for name, experiment in asked.items()}
    shown["run"] = config.chosen
    shown["data"] = config.data and config.data.name
    shown["reading"]["atlas"] = config.reading.atlas and config.reading.atlas.name
    return shown
