"""Save and load estimators and pipelines."""

import os
import warnings
from typing import Any, NamedTuple

from eigenmetric.errors import InputError
from eigenmetric.model.migration import from_format_1
from eigenmetric.model.model import Model
from eigenmetric.model.subject_models import SubjectModels
from eigenmetric.model.training import Training
from eigenmetric.storage.classes import stored_name
from eigenmetric.storage.objects import read_object, write_object


class ModelFile(NamedTuple):
    """All but the ``model`` is None in a file of ``save``."""

    model: Any
    aligned: Model | None = None
    """The best method that starts with ``Align``, if it scored higher."""
    training: Training | None = None
    """Only under ``comparison.keep_samples``."""
    adaptive: Model | None = None
    """What ``eigenmetric adapt`` starts from."""
    training_digest: str | None = None


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Save an estimator or a pipeline to a file, without using pickle.

    The write is atomic, so an interruption never leaves a half-written file at ``path``.

    Parameters
    ----------
    model : estimator or sklearn.pipeline.Pipeline
        An eigenmetric estimator, or a pipeline of them. A pipeline may also contain scikit-learn's
        StandardScaler, MinMaxScaler, Normalizer, PCA, LogisticRegression, LinearDiscriminantAnalysis,
        LinearSVC and SVC. Any other step raises an error that names the step.
    path : str or path-like
        The ``.npz`` file to write.

    See Also
    --------
    load : Load a saved model.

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


def load(
    path: str | os.PathLike[str], *, aligned: bool = False, adaptive: bool = False, subject: object = None
) -> Any:
    """Load a model that was written by ``save`` or by ``eigenmetric run``.

    Loading never executes code from the file.

    Parameters
    ----------
    path : str or path-like
        The ``.npz`` file, from this release or an earlier one.
    aligned : bool, default=False
        Whether to load the aligned model. A run saves this second model if alignment improved the score. It
        starts with ``Align``, so it needs the domain (subject, session or site) of each sample.
    adaptive : bool, default=False
        Whether to load the run's adaptive model, a pipeline whose last step has the method ``adapt``. That
        step is an ``AutoDecoder`` if the run saved one, and otherwise an ``AdaptiveClassifier``.
    subject : str or int, default=None
        The subject whose model to load, if the file holds a separate model for each subject.

    Returns
    -------
    model : estimator or sklearn.pipeline.Pipeline
        The saved model. A model from a run is a pipeline that accepts ``study.X`` or ``study.series`` from
        ``read_study``, or ``mne.Epochs``. If the file holds a model for each subject and you give no
        ``subject``, pass each sample's subject to ``predict`` as ``groups``.

    Warns
    -----
    UserWarning
        If the run took matrices as input, and shrank or inverted them. The loaded model does not repeat those
        steps, so it expects matrices that have been changed in the same way.

    See Also
    --------
    save : Save a model to a file.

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
    if adaptive and stored.adaptive is None:
        raise InputError(
            f"{path} holds no adaptive model. A run saves one for classes, if comparison.align is on."
        )
    if changes := _changes_to_matrices(stored.model):
        warnings.warn(
            f"{path} was trained on matrices changed by {', '.join(changes)}, which the loaded model does "
            f"not apply. Label raw matrices with `eigenmetric predict {path} DATA`, or change them in the "
            "same way first.",
            stacklevel=2,
        )
    if subject is not None and not isinstance(stored.model, SubjectModels):
        raise InputError(f"{path} holds one model for all subjects. Load it without a subject.")
    if subject is not None:
        return stored.model.of(subject)
    return stored.aligned if aligned else stored.adaptive if adaptive else stored.model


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
    """The settings by which a run changed its matrices, where a matrix does not show if that is done."""
    spec = getattr(model, "spec", None)
    if spec is None or spec.kind != "matrix" or spec.descriptor.drop_channels:
        return []
    descriptor = spec.descriptor.model_dump(mode="json")
    # The diagonal shows correlations and a ridge on them, but not their shrinkage.
    is_correlation = spec.descriptor.representation == "correlation"
    if is_correlation and spec.descriptor.ridge:
        return []
    return [
        f"descriptor.{key}={descriptor[key]}"
        for key in (["shrinkage"] if is_correlation else ["representation", "shrinkage", "ridge"])
        if descriptor[key] and descriptor[key] not in ("none", "covariance")
    ]
