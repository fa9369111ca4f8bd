"""Save and load estimators and pipelines."""

import os
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.storage.classes import class_name
from eigenmetric.storage.objects import read_object, write_object


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write an estimator, or a pipeline of them, to the ``.npz`` file ``path``: atomically, with no pickle.

    A pipeline may also hold scikit-learn's StandardScaler, MinMaxScaler, Normalizer, PCA, LogisticRegression,
    LinearDiscriminantAnalysis, LinearSVC and SVC. Any other step is refused by name.
    """
    write_model(model, path, None)


def load(path: str | os.PathLike[str]) -> Any:
    """The model that ``save``, or a run, wrote to ``path``. No code from the file is run."""
    return read_model(path)[0]


def write_model(model: Any, path: str | os.PathLike[str], intake: dict[str, Any] | None) -> None:
    """Write a model, with the ``intake`` that turns raw files into its input, if that is known."""
    if not hasattr(model, "get_params") or isinstance(model, type):
        raise InputError(f"save(model, path) takes an estimator first, but got a {type(model).__name__}.")
    for name, step in getattr(model, "steps", []):
        if step is not None and not isinstance(step, str):
            class_name(step, f"The step {name!r}")
    write_object(path, "model", {"model": model, "intake": intake})


def read_model(path: str | os.PathLike[str]) -> tuple[Any, dict[str, Any] | None]:
    """The model and the intake that ``write_model`` wrote."""
    stored = read_object(path, "model")
    if not isinstance(stored, dict) or not hasattr(stored.get("model"), "get_params"):
        raise InputError(f"{path} holds no estimator. Write it with eigenmetric.save.")
    return stored["model"], stored.get("intake")
