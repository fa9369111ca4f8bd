"""Save and load estimators and pipelines."""

import os
import warnings
from typing import Any, NamedTuple

from eigenmetric.errors import InputError
from eigenmetric.model.migration import from_format_1
from eigenmetric.model.model import Model
from eigenmetric.model.training import Training
from eigenmetric.storage.classes import stored_name
from eigenmetric.storage.objects import read_object, write_object


class ModelFile(NamedTuple):
    """All but the ``model`` is None in a file of ``save``."""

    model: Any
    aligned: Model | None = None
    """A second model, for data that names its domains."""
    training: Training | None = None


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write an estimator, or a pipeline of them, to a file: atomically, and without pickle.

    Parameters
    ----------
    model : estimator or sklearn.pipeline.Pipeline
        A pipeline may also hold scikit-learn's StandardScaler, MinMaxScaler, Normalizer, PCA,
        LogisticRegression, LinearDiscriminantAnalysis, LinearSVC and SVC. Any other step is refused by name.
    path : str or path-like
        The ``.npz`` file to write.

    See Also
    --------
    load : Read the file again.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import KNN, load, save
    >>> X = np.array([np.eye(2), 4 * np.eye(2)])
    >>> save(KNN(n_neighbors=1).fit(X, ["weak", "strong"]), "model.npz")
    >>> load("model.npz").predict(3 * X[:1]).tolist()
    ['strong']
    """
    write_models(ModelFile(model), path)


def load(path: str | os.PathLike[str], *, aligned: bool = False) -> Any:
    """Read the model that ``save``, or a run, wrote. No code from the file is run.

    Parameters
    ----------
    path : str or path-like
        The ``.npz`` file, from this release or an earlier one.
    aligned : bool, default=False
        Where alignment helped, a run saves a second model, which starts with ``Align`` and so needs each
        sample's domain. True gives that one.

    Returns
    -------
    model : estimator or sklearn.pipeline.Pipeline
        The model of a run is a pipeline that takes the ``X`` of ``read_study``, or its ``series``.

    Warns
    -----
    UserWarning
        If the run was given matrices and changed them, since the model takes them as changed.

    See Also
    --------
    save : Write such a file.

    Examples
    --------
    >>> from eigenmetric import SVM, load, save
    >>> save(SVM(C=10.0), "model.npz")
    >>> load("model.npz")
    SVM(C=10.0)
    """
    stored = read_models(path)
    if aligned and stored.aligned is None:
        raise InputError(f"{path} holds no second, aligned model. Load it without aligned=True.")
    if changes := _changes_to_matrices(stored.model):
        warnings.warn(
            f"{path} was trained on matrices changed by {', '.join(changes)}, which the loaded model does "
            f"not apply. Label raw matrices with `eigenmetric predict {path} DATA`, or change them in the "
            "same way first.",
            stacklevel=2,
        )
    return stored.aligned if aligned else stored.model


def write_models(content: ModelFile, path: str | os.PathLike[str]) -> None:
    model = content.model
    if not hasattr(model, "get_params") or isinstance(model, type):
        raise InputError(f"save(model, path) takes an estimator first, but got a {type(model).__name__}.")
    for name, step in getattr(model, "steps", []):
        if step is not None and not isinstance(step, str):
            stored_name(step, f"The step {name!r}")
    write_object(path, "model", content._asdict())


def read_models(path: str | os.PathLike[str]) -> ModelFile:
    stored = read_object(path, "model", migrations={1: from_format_1})
    if not isinstance(stored, dict) or not hasattr(stored.get("model"), "get_params"):
        raise InputError(f"{path} holds no estimator. Write it with eigenmetric.save.")
    return ModelFile(*map(stored.get, ModelFile._fields))


def _changes_to_matrices(model: Any) -> list[str]:
    """The settings by which a run changed the matrices that it was given."""
    if not isinstance(model, Model) or model.spec is None or model.spec.kind != "matrix":
        return []
    descriptor = model.spec.descriptor.model_dump(mode="json")
    return [
        f"descriptor.{key}={descriptor[key]}"
        for key in ("representation", "drop_channels", "shrinkage", "ridge")
        if descriptor[key] and descriptor[key] not in ("none", "covariance")
    ]
