"""Build a method's scikit-learn pipeline, and call it with the metadata that its steps ask for.

The stages fit its learners and its classifier in separate jobs, so that classifiers share the learners.
The model that is saved is the same pipeline, fitted in one go.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator
from eigenmetric.estimators.classifiers.base import DistanceClassifier
from eigenmetric.estimators.protocols import MayGiveDistances
from eigenmetric.features.epochs import SignalFacts
from eigenmetric.geometry.validation import Form
from eigenmetric.model.distances import LearnedDistances
from eigenmetric.model.external import External, labels_samples
from eigenmetric.model.external_errors import as_input_error
from eigenmetric.model.importing import load_class
from eigenmetric.model.model import Model
from eigenmetric.model.series_steps import takes_time_first
from eigenmetric.model.step import Step

Metadata = Mapping[str, Array]
"""What is known of each sample besides its label, such as its group."""


def make_steps(
    steps: Sequence[Step], seed: int, files: Sequence[Path] = (), facts: SignalFacts | None = None
) -> list[Any]:
    """The estimators, each set to take what the one before it gives. ``facts`` are of raw series."""
    made: list[Any] = []
    for step in steps:
        made.append(_make(step, made, seed, files, facts))
    return made


def ends_in_classifier(made: Sequence[Any]) -> bool:
    """Whether these steps label samples, and so need no classifier after them."""
    return bool(made) and labels_samples(unwrapped(made[-1]))


def make_classifier(
    step: Step, learners: Sequence[Any], metric: str | None, seed: int, facts: SignalFacts | None = None
) -> Any:
    """The classifier that follows ``learners``. A ``metric`` of None leaves it its own."""
    return _make(step, learners, seed, (), facts, {"metric": metric} if metric else {})


def make_model(
    steps: Sequence[Step],
    classifier: Step | None,
    metric: str | None,
    seed: int,
    facts: SignalFacts | None = None,
) -> Model:
    """The whole model, not yet fitted. ``classifier`` is None where the steps end in one."""
    made = make_steps(steps, seed, facts=facts)
    if classifier is not None:
        made.append(make_classifier(classifier, made, metric, seed, facts))
    return Model(make_pipeline(*made).steps)


def call(estimator: Any, method: str, *arguments: Any, metadata: Metadata) -> Any:
    """A method of an estimator or a pipeline. Each step gets the part of ``metadata`` that it requests."""
    if not metadata:
        return getattr(estimator, method)(*arguments)
    given = {name: metadata[name] for name in requested(estimator, method, list(metadata))}
    with config_context(enable_metadata_routing=True):
        return getattr(estimator, method)(*arguments, **given)


def requested(estimator: Any, method: str, names: list[str]) -> set[str]:
    """Which of these kinds of metadata some step asks for in that method."""
    with config_context(enable_metadata_routing=True):
        return get_routing_for_object(estimator).consumes(method, names)


def fit_learners(learners: Sequence[Any], X: Any, y: Array, metadata: Metadata) -> None:
    """Fit the steps before the classifier, in place."""
    if learners:
        call(make_pipeline(*learners), "fit", X, y, metadata=metadata)


def transform(learners: Sequence[Any], X: Any, metadata: Metadata) -> Any:
    """``X`` as the classifier gets it."""
    return call(make_pipeline(*learners), "transform", X, metadata=metadata) if learners else X


def form_after(steps: Sequence[Any]) -> Form:
    """Whether the matrices that these steps give are logarithms."""
    return "log" if steps and getattr(steps[-1], "output", "spd") == "log" else "spd"


def unwrapped(step: Any) -> Any:
    """The estimator that a step stands for."""
    if isinstance(step, LearnedDistances):
        return step.learner
    return step.estimator if isinstance(step, External) else step


def _make(
    step: Step,
    before: Sequence[Any],
    seed: int,
    files: Sequence[Path],
    facts: SignalFacts | None,
    wiring: Mapping[str, Any] = {},
) -> Any:
    cls = load_class(step.path, files)
    form, facts = form_after(before), facts or SignalFacts()
    known = {"random_state": seed} | ({"sampling_rate": facts.sampling_rate} if facts.sampling_rate else {})
    if before and isinstance(before[-1], LearnedDistances):
        if "metric" not in _parameters(cls):
            raise InputError(
                f"The step before {step.path} gives distances and no vectors. Follow it with a "
                "classifier that takes metric='precomputed', such as eigenmetric:KNN."
            )
        wiring = {"metric": "precomputed"}
    if not (
        isinstance(cls, type) and issubclass(cls, Estimator) and cls.__module__.startswith("eigenmetric.")
    ):
        with as_input_error(f"Making {step.path}"):
            estimator = cls(**_taken(cls, {**known, **wiring}) | step.settings)
        return External(estimator, form, facts.n_channels if takes_time_first(estimator) else None)
    # Our steps pass logarithms on, because a learned matrix can be too ill-conditioned for float64.
    offered = {"input": form, "output": "log", **known}
    if issubclass(cls, DistanceClassifier):
        offered |= wiring
    settings = {name: _frozen(value) for name, value in step.settings.items()}
    with as_input_error(f"Making {step.path}"):
        estimator = cls(**_taken(cls, offered) | settings)
    gives_distances = isinstance(estimator, MayGiveDistances) and not estimator.gives_vectors
    return LearnedDistances(estimator) if gives_distances else estimator


def _taken(cls: Any, offered: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in offered.items() if name in _parameters(cls)}


@cache
def _parameters(cls: Any) -> frozenset[str]:
    return frozenset(signature(cls).parameters)


def _frozen(value: Any) -> Any:
    """Lists as tuples, which is how our estimators take the values to search."""
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
