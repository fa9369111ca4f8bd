"""Build estimators from their settings, and pass samples along a chain of learners."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from inspect import signature
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.stages.job import load_named

Step = dict[str, Any]
"""An estimator: its ``class`` as ``module:name``, and its ``settings``."""


def build(step: Step, X: Any, seed: int, **wiring: Any) -> Any:
    """The estimator, set to take ``X``, which is logarithms if it is a plain stack of matrices.

    Chains pass logarithms because a learned matrix can be too ill-conditioned for float64.
    """
    logs = isinstance(X, np.ndarray) and X.ndim == 3
    offered = {"input": "log" if logs else "spd", "output": "log", "random_state": seed, **wiring}
    taken = {name: value for name, value in offered.items() if name in _parameters(step["class"])}
    return load_named(step["class"])(**taken | {name: _frozen(v) for name, v in step["settings"].items()})


def fit_chain(steps: list[Step], X: Any, labels: Array, groups: Array | None, seed: int) -> list[Any]:
    """Each learner, fitted on what those before it give."""
    chain: list[Any] = []
    for step in steps:
        X = apply_chain(chain[-1:], X)
        chain.append(build(step, X, seed).fit(X, labels, groups=groups))
    return chain


def apply_chain(chain: list[Any], X: Any) -> Any:
    for learner in chain:
        X = learner.transform(X)
    return X


@dataclass
class Cost:
    """The processor time of some work, and its warnings."""

    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)


@contextmanager
def measured() -> Iterator[Cost]:
    cost, start = Cost(), time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield cost
    cost.seconds = time.process_time() - start
    cost.warnings = list(dict.fromkeys(str(warning.message) for warning in caught))


@cache
def _parameters(path: str) -> frozenset[str]:
    return frozenset(signature(load_named(path)).parameters)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
