"""Plan the jobs of one experiment: split, mine, learn, evaluate, and for a researcher's data, refit."""

from collections.abc import Iterator, Sequence
from typing import Any

from eigenmetric.pipeline.digests import digest
from eigenmetric.pipeline.jobs import JobList, Source
from eigenmetric.pipeline.methods import METHODS
from eigenmetric.pipeline.schema import Config, Experiment, Use
from eigenmetric.pipeline.sources import Data
from eigenmetric.pipeline.steps import chain, classifiers
from eigenmetric.stages.job import Job

_COSTLY = ("affine-invariant", "stein", "bures-wasserstein")
"""Distances that take a decomposition for each pair, and so are measured once for all splits."""


class ExperimentJobs:
    """Adds an experiment's jobs to ``jobs``, and tells the summary what to gather."""

    def __init__(self, jobs: JobList, config: Config, name: str, experiment: Experiment, data: Data):
        self._jobs, self._config, self._name, self._experiment, self._data = (
            jobs,
            config,
            name,
            experiment,
            data,
        )
        # The table's order, so that the order of the config's keys has no effect.
        self._uses = {
            method: experiment.methods[method] for method in METHODS if method in experiment.methods
        }
        wanted = [own for use in self._uses.values() for own in self._representations(use)]
        ordered = dict.fromkeys(own for own in [*experiment.representations, *wanted] if own in wanted)
        self._matrices = {representation: data.represent(representation) for representation in ordered}
        self._size = {"samples": max(job.context["samples"] for job in self._matrices.values())}
        self._splits = {representation: self._add_split(representation) for representation in ordered}
        self._evaluations = [
            job for method, use in self._uses.items() for job in self._add_method(method, use)
        ]
        self._refit = [self._add_refit(data.own)] if data.own else []

    @property
    def entry(self) -> dict[str, Any]:
        """The experiment, in the settings of the summary."""
        return {
            "name": self._name,
            "dataset": self._data.record["title"] if self._data.own else self._data.name,
            "representations": list(self._matrices),
            "retrieval": self._experiment.retrieval,
            "methods": [
                [name, own] for name, use in self._uses.items() for own in ["default", *use.variants]
            ],
            "notes": [
                f"{METHODS[name].title} is scored on up to {use.max_test_samples} test samples."
                for name, use in self._uses.items()
                if use.max_test_samples
            ],
        }

    @property
    def results(self) -> dict[str, list[Source]]:
        """The inputs of the summary."""
        roles: dict[str, list[Source]] = {
            "splits": [*self._splits.values()],
            "overviews": [(job, 1) for job in self._matrices.values()],
            "predictions": [*self._evaluations],
            "choice": [*self._refit],
        }
        return {f"{self._name}/{role}": sources for role, sources in roles.items()}

    @property
    def fingerprints(self) -> dict[str, str]:
        """For each method, a digest of the settings behind its scores: equal ones make runs comparable."""
        config, experiment = self._config, self._experiment
        descriptors = {name: own.model_dump(mode="json") for name, own in self._data.descriptors.items()}
        common = [config.seed, experiment.protocol.model_dump(), descriptors]
        return {
            name: digest(
                [common, chain(config, experiment, name), config.variants.get(name), config.classifiers]
            )
            for name in self._uses
        }

    def _representations(self, use: Use) -> list[str]:
        return use.representations or self._experiment.representations

    def _add_split(self, representation: str) -> Job:
        settings = {
            "protocol": self._experiment.protocol.model_dump(),
            "seed": self._config.seed,
            "dataset": "" if self._data.own else self._data.name,
            "selects": bool(self._data.own),
        }
        inputs = {"representations": [self._matrices[representation]]}
        return self._jobs.add("split", self._name, representation, settings, inputs)

    def _add_method(self, name: str, use: Use) -> Iterator[Job]:
        """Variants have jobs of their own, so that adding one leaves the method's results alone."""
        for batch in range(use.batches):
            suffix = f".{batch + 1}" if use.batches > 1 else ""
            share = {"batch": batch, "batches": use.batches, "max_splits": use.max_splits}
            yield self._add_batch(name, use, f"{name}{suffix}", ["default"], share)
        if use.variants:
            limits = [limit for limit in (use.max_splits, use.max_variant_splits) if limit]
            share = {"batch": 0, "batches": 1, "max_splits": min(limits, default=None)}
            yield self._add_batch(name, use, f"{name}.variants", use.variants, share)

    def _add_batch(self, name: str, use: Use, title: str, variants: list[str], share: dict[str, Any]) -> Job:
        method, add, seed = METHODS[name], self._jobs.add, self._config.seed
        share = share | {"representations": self._representations(use)}
        matrices = [self._matrices[own] for own in share["representations"]]
        data = {
            "splits": [self._splits[own] for own in share["representations"]],
            "representations": matrices,
        }
        chains = {variant: chain(self._config, self._experiment, name, variant) for variant in variants}
        learners = [step["class"] for steps in chains.values() for step in steps]
        made = {}
        if learners:
            mined = {}
            if method.mines and variants == ["default"]:
                mining = {
                    key: chains["default"][0]["settings"][key] for key in ("n_neighbors", "max_triplets")
                }
                mined["triplets"] = [add("mine", self._name, title, {"share": share, **mining}, data)]
            learning = {"share": share, "variants": chains, "seed": seed}
            made["models"] = [add("learn", self._name, title, learning, data | mined, classes=learners)]
        elif method.metric in _COSTLY and not use.max_test_samples:
            made["distances"] = [self._add_distances(method.metric, own) for own in matrices]
        steps = classifiers(self._config, name, use)
        settings = {
            "share": share,
            "method": name,
            "variants": variants,
            "classifiers": steps,
            "order": list(steps),
            "metric": method.metric,
            "max_test_samples": use.max_test_samples,
            "retrieval": self._experiment.retrieval,
            "seed": seed,
        }
        classes = [*learners, *(step["class"] for step in steps.values())]
        return add("evaluate", self._name, title, settings, data | made, classes=classes, context=self._size)

    def _add_distances(self, metric: str, matrices: Job) -> Job:
        name, inputs = f"{matrices.name}.{metric}", {"representations": [matrices]}
        return self._jobs.add("measure", matrices.scope, name, {"metric": metric}, inputs, context=self._size)

    def _add_refit(self, reading: dict[str, Any]) -> Job:
        methods: list[dict[str, Any]] = []
        for name, use in self._uses.items():
            steps, after = chain(self._config, self._experiment, name), classifiers(self._config, name, use)
            entry = {"name": name, "steps": steps, "metric": METHODS[name].metric}
            methods.append(entry | {"classifiers": after, "order": list(after)})
        classes = [step["class"] for own in methods for step in (*own["steps"], *own["classifiers"].values())]
        matrices = self._matrices["default"]
        inputs: dict[str, Sequence[Source]] = {
            "splits": [self._splits["default"]],
            "representations": [matrices],
            "overviews": [(matrices, 1)],
            "predictions": self._evaluations,
            "regions": self._data.regions,
        }
        settings = {"methods": methods, "seed": self._config.seed}
        context = reading | self._size
        return self._jobs.add(
            "refit", self._name, self._name, settings, inputs, classes=classes, context=context
        )
