"""From a checked config to the list of all jobs."""

from dataclasses import dataclass, field

from eigenmetric.datasets.locate import Unavailable
from eigenmetric.errors import InputError
from eigenmetric.model.methods import CLASSIFIERS, METHODS
from eigenmetric.notes import listing
from eigenmetric.workflow.config.resolve import defaults
from eigenmetric.workflow.config.schema import Config, Experiment, StudyExperiment
from eigenmetric.workflow.plan.compared import Compared
from eigenmetric.workflow.plan.experiments import ExperimentJobs
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.sources import Data, public_data
from eigenmetric.workflow.plan.studies import users_data
from eigenmetric.workflow.plan.summary import add_summary
from eigenmetric.workflow.stages.summary_settings import LeftOut


@dataclass(frozen=True)
class Setbacks:
    """What failed in a first attempt, and is to be left out so that the rest can be reported."""

    downloads: dict[str, str] = field(default_factory=dict)
    """The cause, by data set."""
    methods: dict[str, dict[str, str]] = field(default_factory=dict)
    """The cause, by experiment and a user's method, or one of its variants."""
    studies: dict[str, str] = field(default_factory=dict)
    """The cause, by the name under the key ``studies``."""


def add_jobs(jobs: JobList, config: Config, setbacks: Setbacks) -> None:
    """Add every job of the run. The last two are the summary and the report."""
    planned, left_out = [], LeftOut(methods=setbacks.methods, studies=dict(setbacks.studies))

    def add(name: str, experiment: Experiment, data: Data) -> None:
        suited, failed = _suited(name, experiment, data.problem), setbacks.methods.get(name, {})
        planned.append(ExperimentJobs(jobs, Compared(config, name, suited, data, failed)))

    for name, entry in config.own_studies.items():
        if name in setbacks.studies:
            continue
        try:
            with jobs.all_or_none():
                data = users_data(jobs, config, name, entry)
                add(name, StudyExperiment(dataset=data.dataset, **dict(entry.comparison)), data)
        except InputError as error:
            if name not in config.studies:
                raise
            left_out.studies[name] = str(error)
    for name in config.chosen:
        experiment = config.experiments[name]
        try:
            failure = setbacks.downloads.get(experiment.dataset)
            add(name, experiment, public_data(jobs, config, experiment.dataset, failure))
        except Unavailable as error:
            left_out.experiments[name] = str(error)
    if not planned:
        causes = [
            *(f"{name}: {why}" for name, why in left_out.studies.items()),
            *left_out.experiments.values(),
        ]
        raise InputError("\n".join(["No experiment can run.", *dict.fromkeys(causes)]))
    add_summary(jobs, config, planned, left_out)


def _suited(name: str, experiment: Experiment, problem: str) -> Experiment:
    """With the methods for this kind of target. The default comparison lists those of every kind."""
    suited = [method for method, entry in METHODS.items() if entry.problem == problem]
    unsuited = [method for method in experiment.methods if method in METHODS and method not in suited]
    kept = {method: use for method, use in experiment.methods.items() if method not in unsuited}
    wrong = [method for method in unsuited if not kept or method not in defaults()["comparison"]["methods"]]
    wrong += [
        last
        for use in kept.values()
        for last in use.classifiers or []
        if CLASSIFIERS[last].problem != problem
    ]
    if wrong:
        raise InputError(
            f"The labels of {name} call for {problem}, which these cannot do: {listing(wrong)}. "
            f"Choose among {listing(suited, 5)}, or say what the labels are in reading.target."
        )
    return experiment.model_copy(update={"methods": kept})
