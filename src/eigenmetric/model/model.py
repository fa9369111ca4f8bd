"""The model of a run: one estimator from the signal to the label."""

import warnings
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.calibration import Calibration, as_columns, response_method
from eigenmetric.model.input_spec import InputSpec, are_matrices
from eigenmetric.model.training_range import TrainingRange
from eigenmetric.notes import counted, listing

_OF_EPOCHS = "eigenmetric.model.new_data:samples_of_epochs"
"""Named and not imported, so that no fit depends on the readers."""


def _last_step_has(name: str) -> Any:
    return available_if(lambda model: hasattr(model.steps[-1][1], name))


def _has_probabilities(model: "Model") -> bool:
    return model.calibration_ is not None or hasattr(model.steps[-1][1], "predict_proba")


class Model(Pipeline):
    """The model that ``eigenmetric run`` saves, and that ``load`` returns.

    The model turns raw samples into matrices if needed, applies the pipeline that the run evaluated, and then
    calibrates the probabilities.

    The model accepts matrices in the form of ``Study.X``. If it was trained on time series, it also accepts
    ``mne.Epochs``, and series in the form of ``Study.series``. The channel and time axes of a series may be
    in either order. The model raises an error if a batch of samples is very different from its training data.

    Parameters
    ----------
    steps, memory, verbose
        As for :class:`sklearn.pipeline.Pipeline`.
    spec : InputSpec, default=None
        A description of the input that the model was trained on. If None, samples reach the first step
        unchanged. A slice of the model, such as ``model[:-1]``, has no ``spec``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    calibration_ : Calibration or None
        Turns the decision scores into probabilities. A run fits it on held-out samples.
    range_ : TrainingRange or None
        A summary of the training data, used to detect new samples that are very different from it.
    for_matrices_ : Model or None
        The run's best matrix-based model, if this model was trained directly on time series. When you pass
        matrices, that model makes the predictions instead, with a warning.
    """

    calibration_: Calibration | None = None
    range_: TrainingRange | None = None
    for_matrices_: "Model | None" = None

    def __init__(
        self, steps: Any, *, spec: InputSpec | None = None, memory: Any = None, verbose: bool = False
    ) -> None:
        super().__init__(steps, memory=memory, verbose=verbose)
        self.spec = spec

    @property
    def classes_(self) -> Array:
        return np.sort(self.steps[-1][1].classes_)

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        self.calibration_ = self.range_ = self.for_matrices_ = None
        return super().fit(self.described(X), y, **params)

    def described(self, X: Any) -> Any:
        """Convert the samples to the form that the first step of the pipeline expects."""
        if self.spec and hasattr(X, "drop_log"):
            return resolve_name(_OF_EPOCHS)(X, self.spec, self.range_)
        return X if self.spec is None else self.spec.described(X, self._sample_shape)

    @_last_step_has("predict")
    def predict(self, X: Any, **params: Any) -> Array:
        if other := self._other_for(X):
            return other.predict(X, **params)
        return self._bare.predict(self._checked(X)[0], **params)

    @_last_step_has("score")
    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> float:
        if other := self._other_for(X):
            return other.score(X, y, sample_weight, **params)
        return self._bare.score(self._checked(X)[0], y, sample_weight, **params)

    @_last_step_has("decision_function")
    def decision_function(self, X: Any, **params: Any) -> Array:
        scores = self._bare.decision_function(self._checked(X)[0], **params)
        return scores[:, self._order] if scores.ndim == 2 else scores * (1 if self._order[1] else -1)

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any, **params: Any) -> Array:
        """Estimate calibrated probabilities, assuming that all classes are equally common.

        A sample that is far from the training data gets nearly equal probabilities for all classes.
        """
        if other := self._other_for(X):
            return other.predict_proba(X, **params)
        (X, trust), bare = self._checked(X), self._bare
        if self.calibration_ is None:
            shares = bare.predict_proba(X, **params)
        elif method := response_method(bare):
            shares = self.calibration_.probabilities(as_columns(getattr(bare, method)(X, **params)))
        else:
            shares = self.calibration_.probabilities(
                1.0 * (bare.predict(X, **params)[:, None] == bare.classes_)
            )
        return (trust * shares + (1 - trust) / shares.shape[1])[:, self._order]

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any, **params: Any) -> Array:
        return np.log(self.predict_proba(X, **params))

    def _other_for(self, X: Any) -> "Model | None":
        if not (self.spec and self.spec.takes_series and are_matrices(X)):
            return None
        if self.for_matrices_ is None:
            raise InputError(
                "This model learned from raw series, and cannot label matrices. Pass study.series."
            )
        warnings.warn(
            "The saved model learned from raw series, so the run's best model on matrices answers in its "
            "place. For the model that the report leads with, pass study.series or mne.Epochs.",
            stacklevel=3,
        )
        return self.for_matrices_

    @property
    def _bare(self) -> Pipeline:
        return Pipeline(self.steps)

    @property
    def _order(self) -> Array:
        """The steps were fitted on the labels as text, in which 10 comes before 8."""
        return self.steps[-1][1].classes_.argsort()

    @property
    def _sample_shape(self) -> tuple[int, ...]:
        return tuple(getattr(self.steps[0][1], "sample_shape_", ()))

    def _checked(self, X: Any) -> tuple[Any, Array | float]:
        """The described samples, and (n, 1): how far each is trusted. The steps refuse what is malformed."""
        X = self.described(X)
        if self.range_ is None or self.spec is None:
            return X, 1.0
        measured = self.spec.measured(X)
        shape = self.range_.whitener.shape if self.spec.takes_series else self._sample_shape
        if (excess := self.range_.excess(measured, shape)) is None:
            return X, 1.0
        self.range_.refuse_unlike(
            measured, excess, self.spec.channels, self.spec.file_format.atlas is not None
        )
        if len(far := np.flatnonzero(excess.max(axis=1) >= 1)):
            warnings.warn(
                f"Do not trust the label of {counted(len(far), 'sample')} far from the training data "
                f"(counted from 1: {listing(far + 1, 10)}). Look for an artefact or a bad channel.",
                stacklevel=3,
            )
        return X, self.range_.trust(excess)[:, None]
