"""Plan the jobs of one experiment: split, mine, learn, evaluate; for a user's data, examine and refit."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.methods.table import CLASSIFIERS, METHODS
from eigenmetric.methods.variants import ALIGNED, ALIGNING_STEP, REMOVING_STEP
from eigenmetric.pipeline.digests import digest
from eigenmetric.pipeline.job import Job
from eigenmetric.pipeline.jobs import JobList
from eigenmetric.pipeline.schema import Config, Experiment, Use
from eigenmetric.pipeline.sources import Data, add_representation, by_role, file_name
from eigenmetric.pipeline.steps import (
    ALIGNED_VARIANT,
    DEFAULT,
    Variant,
    chain,
    classifiers,
    code_files,
    importable,
    method_of,
    named_variants,
    swept_variants,
)
from eigenmetric.storage.allowed import may_be_stored

_COSTLY = ("affine-invariant", "stein", "bures-wasserstein")
"""Distances that take a decomposition for each pair, and so are measured once for all splits."""
_NAME_TAKEN = f"Nothing is aligned, since a variant of yours has the name {ALIGNED}. Rename that variant."
_NO_MODEL = {
    "method": None,
    "reason": "No model was saved: none of these methods can be stored without pickle.",
}


@dataclass(frozen=True)
class _Batch:
    """The part of a method's work that one job does."""

    method: str
    variants: list[Variant]
    title: str
    """Tells it from the method's other variants."""
    suffix: str
    """Tells it from the other seeds and shares of the splits."""
    seed: int
    share: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.method}{self.title}{self.suffix}"

    @property
    def part(self) -> str:
        """The method, with its variants unless it is the default."""
        names = "; ".join(variant.name for variant in self.variants)
        return self.method if self.variants == [DEFAULT] else f"{self.method} ({names})"


class ExperimentJobs:
    """Adds an experiment's jobs to ``jobs``, and tells the summary what to gather."""

    def __init__(
        self,
        jobs: JobList,
        config: Config,
        name: str,
        experiment: Experiment,
        data: Data,
        failed: Container[str],
    ):
        """What has ``failed`` is left out: a method, or a ``part`` of one."""
        self._jobs = jobs
        self._config = config
        self._name = name
        self._experiment = experiment
        self._data = data
        # A fixed order, so that the order of the config's keys has no effect.
        known = [*METHODS, *sorted(config.estimators)]
        working = [method for method in known if method in experiment.methods and method not in failed]
        self._uses = {method: experiment.methods[method] for method in working}
        # A variant of the user's by that name would be taken for ours.
        named = any(ALIGNED in use.variants for use in self._uses.values())
        self._aligns = experiment.align and data.may_have_domains and not named
        self._notes = [_NAME_TAKEN] if experiment.align and data.may_have_domains and named else []
        self._main_variants = [DEFAULT, ALIGNED_VARIANT] if self._aligns else [DEFAULT]
        wanted = [one for use in self._uses.values() for one in self._representations(use)]
        ordered = dict.fromkeys(one for one in [*experiment.representations, *wanted] if one in wanted)
        self._matrices = {one: add_representation(jobs, data, one) for one in ordered}
        self._size = {"samples": max(job.context["samples"] for job in self._matrices.values())}
        self._splits = {(one, seed): self._add_split(one, seed) for one in ordered for seed in config.seeds}
        batches = [batch for batch in self._batches() if batch.part not in failed]
        self._evaluations = [(batch, self._add_evaluation(batch)) for batch in batches]
        saves = data.of_user and any(self._storable(method) for method in self._uses)
        self._refit = [self._add_refit()] if saves else []
        self._examination = [self._add_examination()] if data.of_user else []

    @property
    def upstream(self) -> list[Job]:
        """The jobs that the summary reads from."""
        evaluations = [job for _, job in self._evaluations]
        return [
            *self._splits.values(),
            *self._matrices.values(),
            *evaluations,
            *self._refit,
            *self._examination,
        ]

    @property
    def entry(self) -> dict[str, Any]:
        """The experiment, in the settings of the summary."""
        config, data = self._config, self._data
        variants = [
            {"method": method, "classifiers": variant.classifiers, **vars(variant)}
            for method, use in self._uses.items()
            for variant in [*named_variants(config, method, use), *swept_variants(use)]
        ]
        order = [
            [method, name]
            for method in self._uses
            for name in [
                *(main.name for main in self._main_variants),
                *(variant["name"] for variant in variants if variant["method"] == method),
            ]
        ]
        baselines = [method for method in self._uses if method_of(config, method).baseline]
        return {
            "name": self._name,
            "dataset": data.record["title"] if data.of_user else data.name,
            "source": data.folder,
            "representations": list(self._matrices),
            "retrieval": self._experiment.retrieval,
            "n_files": len(self._evaluations),
            "order": order,
            "aligns": self._aligns,
            "measure": data.measure,
            "choice": _NO_MODEL if data.of_user and not self._refit else None,
            "facts": data.facts
            | {"baseline_methods": baselines, "variants": variants, "reading": data.reading}
            | self._sole_baseline(baselines),
            "notes": self._notes
            + [
                f"{method_of(config, method).title} is scored on up to {use.max_test_samples} test samples."
                for method, use in self._uses.items()
                if use.max_test_samples
            ],
        }

    @property
    def fingerprints(self) -> dict[str, str]:
        """For each method, a digest of the settings behind its scores: equal ones make runs comparable."""
        config, experiment = self._config, self._experiment
        descriptors = {
            name: one.model_dump(mode="json", exclude_defaults=True)
            for name, one in self._data.descriptors.items()
        }
        common = [
            config.seed,
            experiment.protocol.model_dump(exclude_defaults=True),
            descriptors,
            config.classifiers,
            *(["balanced"] if experiment.balance_classes else []),
            *experiment.remove,
        ]
        prints = {}
        for name in self._uses:
            steps = [
                [step["class"].rpartition(":")[2], step["settings"]]
                for step in chain(config, experiment, name)
            ]
            prints[name] = digest([common, steps, config.variants.get(name)])
        return prints

    def _sole_baseline(self, baselines: list[str]) -> dict[str, list[str]]:
        """A study measures all gains from one entrant: no learning, with a tuned classifier if it has one."""
        if not (self._data.of_user and self._uses):
            return {}
        method = [*baselines, *self._uses][0]
        names = [step["name"] for step in self._classifiers(method)]
        return {"sole_baseline": [method, min(names, key=lambda name: CLASSIFIERS[name].votes)]}

    def _representations(self, use: Use) -> list[str]:
        return use.representations or self._experiment.representations

    def _of_seed(self, seed: int) -> str:
        """The first seed's jobs are those of a run with that seed alone."""
        return "" if seed == self._config.seeds[0] else f".seed{seed}"

    def _add(self, stage: str, name: str, settings: dict[str, Any], upstream: list[Job], **more: Any) -> Job:
        wildcards = {"experiment": self._name, "name": name}
        return self._jobs.add(stage, wildcards, settings, upstream, label=f"{self._name} {name}", **more)

    def _add_split(self, representation: str, seed: int) -> Job:
        settings = {
            "experiment": self._name,
            "representation": representation,
            "problem": self._data.problem,
            "protocol": self._experiment.protocol.model_dump(),
            "seed": seed,
            "salt": "" if self._data.of_user else self._data.name,
            "selects": self._data.of_user,
            "remove": by_role(self._experiment.remove, self._config),
        }
        return self._add(
            "split", representation + self._of_seed(seed), settings, [self._matrices[representation]]
        )

    def _batches(self) -> Iterator[_Batch]:
        """Variants have jobs of their own, so that adding one leaves the method's results alone."""
        for method, use in self._uses.items():
            share = {"representations": self._representations(use), "max_splits": use.max_splits}
            for seed in self._config.seeds:
                for variant in *self._main_variants, *swept_variants(use):
                    title = f".{file_name(variant.name.replace('=', '-'))}" if variant != DEFAULT else ""
                    for number in range(use.batches):
                        suffix = self._of_seed(seed) + (f".{number + 1}" if use.batches > 1 else "")
                        part = share | {"batch": number, "batches": use.batches}
                        yield _Batch(method, [variant], title, suffix, seed, part)
                if variants := named_variants(self._config, method, use):
                    limits = [limit for limit in (use.max_splits, use.max_variant_splits) if limit]
                    part = share | {"batch": 0, "batches": 1, "max_splits": min(limits, default=None)}
                    yield _Batch(method, variants, ".variants", self._of_seed(seed), seed, part)

    def _inputs(self, batch: _Batch) -> list[Job]:
        representations = batch.share["representations"]
        splits = [self._splits[one, batch.seed] for one in representations]
        return [*(self._matrices[one] for one in representations), *splits]

    def _chain(self, method: str, variant: Variant = DEFAULT) -> list[dict[str, Any]]:
        aligning = [ALIGNING_STEP] if self._is_aligned(variant) else []
        return [
            *self._first_steps(method),
            *aligning,
            *chain(self._config, self._experiment, method, variant),
        ]

    def _is_aligned(self, variant: Variant) -> bool:
        return self._aligns and variant == ALIGNED_VARIANT

    def _classifiers(self, method: str, variant: Variant = DEFAULT) -> list[dict[str, Any]]:
        return classifiers(self._config, self._experiment, method, self._data.problem, variant)

    def _first_steps(self, method: str) -> list[dict[str, Any]]:
        return [*self._feature_steps(method), *([REMOVING_STEP] if self._experiment.remove else [])]

    def _feature_steps(self, method: str) -> list[dict[str, Any]]:
        """Features that depend on labels are a step of the method, so that each fold fits its own."""
        descriptors = [self._data.descriptors[one] for one in self._representations(self._uses[method])]
        if all(descriptor.representation != "prototypes" for descriptor in descriptors):
            return []
        if self._data.problem != "classification":
            raise InputError(
                "Prototypes are the mean responses of classes, but the labels are numbers. "
                "Choose another descriptor.representation."
            )
        if len(descriptors) > 1:
            raise InputError(
                f"In {self._name}, {method} runs on prototypes, so it can have no other representation."
            )
        settings = descriptors[0].model_dump(mode="json", include={"shrinkage", "ridge", "lasso_penalty"})
        return [{"class": "eigenmetric.features.prototypes:Prototypes", "settings": settings}]

    def _add_learning(self, batch: _Batch) -> Job:
        chains = {variant.name: self._chain(batch.method, variant) for variant in batch.variants}
        upstream = self._inputs(batch)
        if METHODS[batch.method].mines and batch.variants == [DEFAULT] and len(chains[DEFAULT.name]) == 1:
            mining = {
                key: chains[DEFAULT.name][0]["settings"][key] for key in ("n_neighbors", "max_triplets")
            }
            upstream.append(
                self._add("mine", batch.name, {"share": batch.share, **mining}, self._inputs(batch))
            )
        settings = {"share": batch.share, "variants": chains, "seed": batch.seed}
        classes = [step["class"] for steps in chains.values() for step in steps]
        return self._add("learn", batch.name, settings, upstream, classes=classes)

    def _add_evaluation(self, batch: _Batch) -> Job:
        config, name, use = self._config, batch.method, self._uses[batch.method]
        method, outside = method_of(config, name), name in config.estimators
        # A sweep that leaves the learners as they are shares the method's own.
        shares = batch.variants[0].swept and self._chain(name, batch.variants[0]) == self._chain(name)
        upstream = self._inputs(batch)
        # Aligned learners are fitted where they are scored, which spares a job that may have nothing to do.
        aligned = self._is_aligned(batch.variants[0])
        if self._chain(name) and not (outside or aligned):
            upstream.append(
                self._add_learning(replace(batch, variants=[DEFAULT], title="") if shares else batch)
            )
        elif method.metric in _COSTLY and not (use.max_test_samples or aligned):
            upstream += [self._add_distances(method.metric, one) for one in batch.share["representations"]]
        variants = [
            {
                "name": variant.name,
                "learned_as": DEFAULT.name if shares else variant.name,
                "steps": self._chain(name, variant) if outside or aligned else [],
                "aligns_at": len(self._first_steps(name)) if aligned else None,
                "classifiers": self._classifiers(name, variant),
                "sets_classifiers": bool(use.classifiers or variant.classifiers),
            }
            for variant in batch.variants
        ]
        settings = {
            "experiment": self._name,
            "method": name,
            "share": batch.share,
            "variants": variants,
            "metric": method.metric,
            "max_test_samples": use.max_test_samples,
            "retrieval": self._experiment.retrieval,
            "seed": batch.seed,
        }
        steps = [step for variant in batch.variants for step in self._chain(name, variant)]
        return self._add(
            "evaluate",
            batch.name,
            settings,
            upstream,
            classes=importable([*steps, *self._classifiers(name)]),
            code_files=code_files(config, name),
            context=self._size | ({"spare": ["method", self._name, batch.part]} if outside else {}),
        )

    def _add_distances(self, metric: str, representation: str) -> Job:
        name = f"{representation}.{metric}"
        return self._jobs.add(
            "measure",
            {"data": self._data.folder, "name": name},
            {"metric": metric},
            [self._matrices[representation]],
            label=f"{self._data.name} {name}",
            context=self._size,
        )

    def _add_examination(self) -> Job:
        config, seed = self._config, self._config.seeds[0]
        settings = {
            "protocol": self._experiment.protocol.model_dump(),
            "aligns": self._aligns,
            "not_confounds": by_role(config.comparison.not_confounds, config),
            "permutations": config.comparison.permutations,
            "seed": seed,
        }
        upstream = [self._data.samples, self._matrices["default"], self._splits["default", seed]]
        return self._jobs.add(
            "examine", {"experiment": self._name}, settings, upstream, label=self._name, context=self._size
        )

    def _storable(self, method: str) -> bool:
        return all(may_be_stored(step["class"]) for step in self._chain(method))

    def _add_refit(self) -> Job:
        config, seed = self._config, self._config.seeds[0]
        methods: list[dict[str, Any]] = [
            {
                "name": name,
                "steps": {
                    one.name: self._chain(name, one) for one in self._main_variants if self._storable(name)
                },
                "metric": method_of(config, name).metric,
                "classifiers": self._classifiers(name),
            }
            for name in self._uses
        ]
        lists = [steps for method in methods for steps in (*method["steps"].values(), method["classifiers"])]
        steps = [step for one in lists for step in one]
        evaluations = [job for batch, job in self._evaluations if batch.variants[0] in self._main_variants]
        return self._jobs.add(
            "refit",
            {"experiment": self._name},
            {"methods": methods, "seed": seed},
            [self._data.samples, self._matrices["default"], self._splits["default", seed], *evaluations],
            label=self._name,
            classes=importable(steps),
            context=self._size,
        )
