"""Plan the jobs of one experiment: split, mine, learn, evaluate, examine and refit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from eigenmetric.model.methods import METHODS, MOST_FOR_ALL_PAIRS
from eigenmetric.model.step import Step
from eigenmetric.workflow.memory import needed_mb
from eigenmetric.workflow.plan.compared import Compared
from eigenmetric.workflow.plan.job import Job
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.sources import add_raw_samples, add_representation, file_name
from eigenmetric.workflow.plan.steps import (
    DEFAULT,
    Variant,
    code_files,
    importable,
    method_of,
    named_variants,
    perturbed_variants,
    swept_variants,
)
from eigenmetric.workflow.plan.studies import covariates_named
from eigenmetric.workflow.stages.settings import Batch, MethodSteps, VariantSteps

_COSTLY = ("affine-invariant", "stein", "bures-wasserstein")
"""Distances that take a decomposition for each pair, and so are measured once for all splits."""


@dataclass(frozen=True)
class _Work:
    """The part of a method's work that one job does."""

    method: str
    variants: list[Variant]
    title: str
    """Tells it from the method's other variants."""
    suffix: str
    """Tells it from the other seeds and batches."""
    seed: int
    batch: Batch
    train_size: int | None = None
    """For a point of the learning curve, the training samples of each class."""

    @property
    def name(self) -> str:
        return f"{self.method}{self.title}{self.suffix}"

    @property
    def part(self) -> str:
        """The method, with its variants unless it is the default."""
        names = "; ".join(variant.name for variant in self.variants)
        names = f"{self.train_size} training samples" if self.train_size else names
        return (
            self.method if self.variants == [DEFAULT] and not self.train_size else f"{self.method} ({names})"
        )


class ExperimentJobs:
    """Adds an experiment's jobs to ``jobs``. ``upstream`` are those that the summary reads from."""

    def __init__(self, jobs: JobList, compared: Compared) -> None:
        self._jobs, self.compared = jobs, compared
        self._config, self._name, self._data = compared.config, compared.name, compared.data
        self._matrices = {one: add_representation(jobs, self._data, one) for one in compared.representations}
        self._n_samples = max(job.context["samples"] for job in self._matrices.values())
        self._is_large = self._n_samples > MOST_FOR_ALL_PAIRS
        self._splits = {
            (one, seed): self._add_split(one, seed) for one in self._matrices for seed in self._config.seeds
        }
        needs_raw = (compared.is_examined and self._data.may_be_epochs) or any(
            map(compared.takes_raw, compared.uses)
        )
        self._raw = [add_raw_samples(jobs, self._data)] if needs_raw else []
        self._work = [work for work in self._all_work() if work.part not in compared.failed]
        self.evaluations = [self._add_evaluation(work) for work in self._work]
        self.curves = [
            self._add_evaluation(work)
            for work in self._curve_work()
            if compared.failed.isdisjoint([work.method, work.part])
        ]
        self.upstream = [*self._splits.values(), *self._matrices.values(), *self.evaluations, *self.curves]
        refit = (
            [self._add_refit()] if compared.is_examined and any(map(compared.savable, compared.uses)) else []
        )
        self.upstream += refit
        if compared.is_examined:
            self.upstream.append(self._add_examination())
        if compared.adapts and compared.aligns:
            self.upstream.append(self._add_adaptation(refit))

    def _of_seed(self, seed: int) -> str:
        """The first seed's jobs are those of a run with that seed alone."""
        return "" if seed == self._config.seeds[0] else f".seed{seed}"

    def _needs(self, methods: Iterable[str]) -> dict[str, Any]:
        """For a job's memory: the samples of which these methods hold all pairs, and its peak."""
        most = max((self.compared.most_training(method) or 0 for method in methods), default=0)
        paired = min(self._n_samples, most)
        return {
            "paired_samples": paired,
            "needed_mb": needed_mb(self._data.context.get("megabytes", 0), paired),
        }

    @property
    def n_predictions(self) -> int:
        """About how many the summary gathers, if each sample is tested once."""
        variants = (variant for job in self.evaluations for variant in job.settings["variants"])
        return self._n_samples * sum(len(variant["classifiers"]) for variant in variants)

    def _add(self, stage: str, name: str, settings: dict[str, Any], upstream: list[Job], **more: Any) -> Job:
        wildcards = {"experiment": self._name, "name": name}
        return self._jobs.add(stage, wildcards, settings, upstream, label=f"{self._name} {name}", **more)

    def _add_split(self, representation: str, seed: int) -> Job:
        experiment = self.compared.experiment
        settings = {
            "experiment": self._name,
            "representation": representation,
            "protocol": experiment.protocol.model_copy(update={"train_sizes": []}),
            "seed": seed,
            "salt": self._data.salt,
            "selects": self.compared.is_examined,
            "remove": covariates_named(experiment.remove, self._data),
            "finds_relatives": self.compared.is_examined and self._data.reading["group_column"] != "none",
            "excluded_labels": self._data.reading["exclude_labels"] if self.compared.is_examined else None,
        }
        name = representation + self._of_seed(seed)
        return self._add("split", name, settings, [self._matrices[representation]])

    def _all_work(self) -> Iterator[_Work]:
        """Variants have jobs of their own, so that adding one leaves the method's results alone."""
        for method, use in self.compared.uses.items():
            whole = self._whole(method)
            for seed in self._config.seeds:
                for variant in *self.compared.variants_of(method), *swept_variants(use):
                    title = f".{file_name(variant.name.replace('=', '-'))}" if variant != DEFAULT else ""
                    for number in range(use.batches):
                        suffix = self._of_seed(seed) + (f".{number + 1}" if use.batches > 1 else "")
                        batch = replace(whole, number=number, n_batches=use.batches)
                        yield _Work(method, [variant], title, suffix, seed, batch)
                if variants := perturbed_variants(use):
                    yield _Work(method, variants, ".perturbed", self._of_seed(seed), seed, whole)
                if variants := named_variants(self._config, method, use):
                    limits = [limit for limit in (use.max_splits, use.max_variant_splits) if limit]
                    batch = replace(whole, max_splits=min(limits, default=None))
                    yield _Work(method, variants, ".variants", self._of_seed(seed), seed, batch)

    def _curve_work(self) -> Iterator[_Work]:
        """Each size has jobs of its own, so that adding one leaves all else alone."""
        sizes = self.compared.experiment.protocol.train_sizes
        for method, seed, size in product(self.compared.uses, self._config.seeds, sizes):
            yield _Work(
                method, [DEFAULT], f".train-{size}", self._of_seed(seed), seed, self._whole(method), size
            )

    def _whole(self, method: str) -> Batch:
        compared = self.compared
        return Batch(
            compared.representations_of(method),
            compared.uses[method].max_splits,
            most_training=compared.most_training(method),
        )

    def _inputs(self, work: _Work) -> list[Job]:
        representations = work.batch.representations
        splits = [self._splits[one, work.seed] for one in representations]
        return [*(self._matrices[one] for one in representations), *splits]

    def _add_learning(self, work: _Work) -> Job:
        chains = {variant.name: self.compared.steps(work.method, variant) for variant in work.variants}
        upstream = self._inputs(work)
        if METHODS[work.method].mines and work.variants == [DEFAULT] and len(chains[DEFAULT.name]) == 1:
            mining = {key: chains[DEFAULT.name][0].settings[key] for key in ("n_neighbors", "max_triplets")}
            upstream.append(self._add("mine", work.name, {"batch": work.batch, **mining}, self._inputs(work)))
        settings = {"batch": work.batch, "variants": chains, "seed": work.seed}
        classes = [step.path for steps in chains.values() for step in steps]
        return self._add("learn", work.name, settings, upstream, classes=classes)

    def _add_evaluation(self, work: _Work) -> Job:
        config, compared, name, first = self._config, self.compared, work.method, work.variants[0]
        method, use, is_external = method_of(config, name), compared.uses[name], name in config.estimators
        # A sweep that leaves the learners as they are shares the method's own.
        shares = first.swept and compared.steps(name, first) == compared.steps(name)
        # Aligned learners are fitted where they are scored, which spares a job that may have nothing to do.
        aligned, upstream = compared.is_aligned(first), self._inputs(work)
        fits_here = is_external or aligned or bool(work.train_size)
        if compared.takes_raw(name):
            upstream = [*self._raw, *(self._splits[one, work.seed] for one in work.batch.representations)]
        elif compared.steps(name) and not fits_here:
            upstream.append(
                self._add_learning(replace(work, variants=[DEFAULT], title="") if shares else work)
            )
        elif method.metric in _COSTLY and not (use.max_test_samples or aligned or self._is_large):
            upstream += [self._add_distances(method.metric, one) for one in work.batch.representations]
        variants = [
            VariantSteps(
                variant.name,
                compared.classifiers(name, variant),
                learned_as=DEFAULT.name if shares else variant.name,
                steps=compared.steps(name, variant) if fits_here else [],
                aligns_at=len(compared.first_steps(name)) if aligned else None,
                sets_classifiers=bool(use.classifiers or variant.classifiers),
            )
            for variant in work.variants
        ]
        settings = {
            "experiment": self._name,
            "method": name,
            "batch": work.batch,
            "variants": variants,
            "metric": method.metric,
            "max_test_samples": use.max_test_samples,
            "retrieval": compared.experiment.retrieval,
            "seed": work.seed,
            "train_size": work.train_size,
            "is_limit_asked": bool(use.max_train_samples),
            "needs_epochs": method.input == "epochs",
            "is_optional": use.optional and len(compared.uses) > 1,
        }
        is_spare = is_external or work.train_size
        steps = [step for variant in work.variants for step in compared.steps(name, variant)]
        return self._add(
            "evaluate",
            work.name,
            settings,
            upstream,
            classes=importable([*steps, *compared.classifiers(name)]),
            code_files=code_files(config, name),
            context=self._needs([name]) | ({"spare": ["method", self._name, work.part]} if is_spare else {}),
        )

    def _add_distances(self, metric: str, representation: str) -> Job:
        name = f"{representation}.{metric}"
        return self._jobs.add(
            "distances",
            {"data": self._data.folder, "name": name},
            {"metric": metric},
            [self._matrices[representation]],
            label=f"{self._data.name} {name}",
            context={"paired_samples": self._n_samples},
        )

    def _add_examination(self) -> Job:
        study = self.compared.study
        settings = {
            "aligns": self.compared.aligns,
            "not_confounds": covariates_named(study.not_confounds, self._data),
            "permutations": study.permutations,
        }
        return self._add_once("examine", settings, self._raw if self._data.may_be_epochs else [])

    def _add_adaptation(self, refit: list[Job]) -> Job:
        """If a decoder may be the saved model, the job must know whether it is."""
        steps = self.compared.adaptive_steps()
        decoders = [one for one in self._method_steps() if one.input != "matrices" and one.savable]
        upstream = [*self._raw, *refit] if decoders else []
        classes = importable([*steps, *_steps_of(decoders)])
        return self._add_once("adapt", {"steps": steps, "decoders": decoders}, upstream, classes=classes)

    def _method_steps(self) -> list[MethodSteps]:
        compared = self.compared
        return [
            MethodSteps(
                name,
                {
                    one.name: compared.steps(name, one)
                    for one in compared.variants_of(name)
                    if compared.is_storable(name)
                },
                compared.classifiers(name),
                method_of(self._config, name).metric,
                compared.savable(name),
                method_of(self._config, name).input,
                # None of our classifiers follows a user's method that is its own.
                use.max_train_samples
                if name in self._config.estimators and name in compared.savable(name)
                else compared.most_training(name),
            )
            for name, use in compared.uses.items()
        ]

    def _add_refit(self) -> Job:
        compared, variants, methods = self.compared, self.compared.main_variants, self._method_steps()
        done = zip(self._work, self.evaluations, strict=True)
        evaluations = [job for work, job in done if work.variants[0] in variants]
        adaptive = compared.adaptive_steps() if compared.adapts else []
        settings = {
            "methods": methods,
            "adaptive": adaptive,
            "keep_samples": compared.study.keep_samples,
        }
        classes = importable([*_steps_of(methods), *adaptive])
        # The name of a model holds no key, so each study has a rule of its own.
        place = {"rule": f"refit_{self._name}", "folder": self._name} if compared.is_listed else {}
        return self._add_once("refit", settings, [*self._raw, *evaluations], classes=classes, context=place)

    def _add_once(
        self,
        stage: str,
        settings: dict[str, Any],
        upstream: list[Job],
        context: dict[str, str] | None = None,
        **more: Any,
    ) -> Job:
        """A job on the whole study, under the first seed."""
        study = [self._matrices["default"], self._splits["default", self._config.seeds[0]]]
        return self._jobs.add(
            stage,
            {"experiment": self._name},
            settings,
            [*study, *upstream],
            label=self._name,
            context=self._needs(self.compared.uses) | (context or {}),
            **more,
        )


def _steps_of(methods: list[MethodSteps]) -> list[Step]:
    return [step for one in methods for some in (*one.steps.values(), one.classifiers) for step in some]
