"""Plan the last two jobs of a run: the summary and the report."""

from typing import Any

from eigenmetric.evaluation.candidates import ALIGNED, Candidate, ClassifierInfo, MethodInfo, VariantInfo
from eigenmetric.evaluation.experiment_info import ExperimentInfo
from eigenmetric.model.methods import CLASSIFIERS
from eigenmetric.workflow.cache.digests import digest
from eigenmetric.workflow.config.schema import PLACE_KEYS, Config, Experiment, ExternalStep, StudyEntry
from eigenmetric.workflow.memory import needed_mb
from eigenmetric.workflow.plan.compared import Compared
from eigenmetric.workflow.plan.experiments import ExperimentJobs
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.steps import (
    chain,
    code_files,
    external_chain,
    files_of_steps,
    importable,
    method_of,
    named_variants,
    perturbed_variants,
    swept_variants,
)
from eigenmetric.workflow.stages.summary_settings import (
    PAPERS_ANALYSIS,
    PAPERS_OUTLINE,
    STUDY_ANALYSIS,
    STUDY_OUTLINE,
    ExperimentEntry,
    LeftOut,
    Origins,
)

_NAME_TAKEN = f"Nothing is aligned, since a variant of yours has the name {ALIGNED}. Rename that variant."


def add_summary(jobs: JobList, config: Config, planned: list[ExperimentJobs], left_out: LeftOut) -> None:
    compared = [one.compared for one in planned]
    used = sorted({method for one in compared for method in one.experiment.methods})
    settings = {
        "config": _shareable(config, {one.name: one.experiment for one in compared}),
        "experiments": [_entry(one) for one in planned],
        "methods": method_infos(config, used),
        "classifiers": classifier_infos(config),
        "left_out": left_out,
        "is_benchmark": bool(config.studies or (config.data and config.chosen)),
        "origins": Origins(
            jobs.code_digest(),
            {one.data.dataset: one.data.record for one in compared},
            {one.name: _fingerprints(one) for one in compared},
            _external_libraries(jobs, config, used),
        ),
    }
    upstream = [job for one in planned for job in one.upstream]
    n_predictions = sum(one.n_predictions for one in planned if one.compared.is_examined)
    analysis = PAPERS_ANALYSIS if config.chosen else STUDY_ANALYSIS
    summary = jobs.add(
        "summarise",
        {},
        settings | {"analysis": analysis},
        upstream,
        label="",
        classes=[analysis],
        context={"needed_mb": needed_mb(0, n_predictions=n_predictions)},
    )
    jobs.add(
        "report", {}, {}, [summary], label="", classes=[PAPERS_OUTLINE if config.chosen else STUDY_OUTLINE]
    )


def method_infos(config: Config, used: list[str]) -> dict[str, MethodInfo]:
    methods = {name: method_of(config, name) for name in used}
    return {
        name: MethodInfo(
            config.titles.get(name, one.title),
            one.learns_metric,
            name in config.estimators,
            one.cites,
            one.input != "matrices",
        )
        for name, one in methods.items()
    }


def classifier_infos(config: Config) -> dict[str, ClassifierInfo]:
    infos = {}
    for name, classifier in CLASSIFIERS.items():
        settings = config.classifiers.get(name, {})
        n_neighbors = settings["n_neighbors"] if classifier.votes else None
        infos[name] = ClassifierInfo(classifier.title.format_map(settings), n_neighbors)
    return infos


def _entry(planned: ExperimentJobs) -> ExperimentEntry:
    compared = planned.compared
    config, data, name = compared.config, compared.data, compared.name
    variants = [
        VariantInfo(method, variant.name, variant.changes, variant.swept, variant.classifiers)
        for method, use in compared.uses.items()
        for variant in [*named_variants(config, method, use), *swept_variants(use)]
    ]
    order = [
        (method, variant)
        for method, use in compared.uses.items()
        for variant in (
            *(one.name for one in compared.variants_of(method)),
            *(one.name for one in variants if one.method == method),
            *(one.name for one in perturbed_variants(use)),
        )
    ]
    baselines = [method for method in compared.uses if method_of(config, method).baseline]
    info = ExperimentInfo(
        name,
        name if compared.is_examined else config.titles.get(name, name),
        data.dataset,
        data.measure,
        baselines,
        _sole_baseline(compared, baselines) if compared.is_examined and compared.uses else None,
        variants,
        data.free_to_share,
        compared.is_examined,
        data.reading,
        [step.portable for step in data.steps],
        data.origin,
        f"{name}/model.npz" if compared.is_listed else "model.npz",
        compared.experiment.protocol.train_sizes,
        data.caveat,
    )
    notes = [_NAME_TAKEN] if compared.could_align and not compared.aligns else []
    notes += [
        f"{method_of(config, method).title} is scored on up to {use.max_test_samples} test samples."
        for method, use in compared.uses.items()
        if use.max_test_samples
    ]
    return ExperimentEntry(
        info,
        data.folder,
        compared.representations,
        len(planned.evaluations) + len(planned.curves),
        order,
        compared.aligns,
        compared.experiment.retrieval,
        notes,
        sorted({job.stage for job in planned.upstream}),
    )


def _sole_baseline(compared: Compared, baselines: list[str]) -> Candidate:
    """No learning, with a tuned classifier if it has one."""
    method = [*baselines, *compared.uses][0]
    names = [step.name for step in compared.classifiers(method)]
    return Candidate(method, min(names, key=lambda name: CLASSIFIERS[name].votes))


def _fingerprints(compared: Compared) -> dict[str, str]:
    """For each method, a digest of the settings behind its scores: equal ones make runs comparable."""
    config, experiment = compared.config, compared.experiment
    descriptors = compared.data.descriptors
    common = [
        config.seed,
        experiment.protocol.model_dump(exclude_defaults=True, exclude={"train_sizes"}),
        {name: one.model_dump(mode="json", exclude_defaults=True) for name, one in descriptors.items()},
        config.classifiers,
        *(["balanced"] if experiment.balance_classes else []),
        *experiment.remove,
    ]
    prints = {}
    for name in compared.uses:
        steps = [[step.class_name, step.settings] for step in chain(config, experiment, name)]
        prints[name] = digest([common, steps, config.variants.get(name)])
    return prints


def _external_libraries(jobs: JobList, config: Config, used: list[str]) -> list[str]:
    own = [step for study in config.own_studies.values() for step in study.descriptor.steps]
    libraries = set(jobs.finder.of(importable(external_chain(own)), files_of_steps(own)).libraries)
    for name in config.estimators.keys() & set(used):
        classes = importable(external_chain(config.estimators[name].steps))
        libraries |= jobs.finder.of(classes, code_files(config, name)).libraries
    return sorted(libraries)


def _shareable(config: Config, experiments: dict[str, Experiment]) -> dict[str, Any]:
    """The resolved config, as far as it bears on this run, and without the folders of this machine."""
    shown = config.model_dump(mode="json", exclude={*PLACE_KEYS, "experiments", "estimators"})
    asked = {name: config.experiments[name] for name in config.chosen} | experiments
    shown["experiments"] = {name: experiment.model_dump(mode="json") for name, experiment in asked.items()}
    shown["estimators"] = {
        name: {"input": one.input, "steps": _portable(one.steps)} for name, one in config.estimators.items()
    }
    shown["run"] = config.chosen
    parts: list[tuple[Any, Config | StudyEntry]] = [
        (shown["studies"][name], one) for name, one in config.studies.items()
    ]
    for keys, study in (shown, config), *parts:
        keys["descriptor"]["steps"] = _portable(study.descriptor.steps)
        keys["data"] = study.data and study.data.name
        keys["reading"]["atlas"] = study.reading.atlas and study.reading.atlas.name
    return shown


def _portable(steps: list[ExternalStep]) -> list[dict[str, Any]]:
    return [{"class": step.portable, "settings": step.settings} for step in steps]
