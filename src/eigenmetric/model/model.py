"""The model of a run: one estimator from the signal to the label."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.calibration import Calibration
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.geometry.validation import refuse_masked
from eigenmetric.study import FileFormat, Kind, Study, metadata_table


@dataclass(frozen=True)
class InputSpec:
    """What a model was trained on, and so needs of new samples."""

    kind: Kind
    """That of the raw samples."""
    descriptor: Descriptor
    file_format: FileFormat
    sampling_rate: float | None = None
    removed: dict[str, bool] = field(default_factory=dict)
    """The covariates that it removes, in order, and whether each holds measurements."""
    domain_columns: list[str] = field(default_factory=list)
    """If it aligns, the columns of the study's table that name a sample's domain."""


def _after_descriptor(name: str) -> Callable[..., Any]:
    """That method of the pipeline, given the samples as its first step takes them."""

    def method(self: "Model", X: Any, *others: Any, **params: Any) -> Any:
        return getattr(super(Model, self), name)(self._described(X), *others, **params)

    method.__name__, method.__doc__ = name, getattr(Pipeline, name).__doc__
    return available_if(lambda self: hasattr(super(Model, self), name))(method)


class Model(Pipeline):
    """The pipeline that a run scored, with the descriptor that comes before it.

    It takes finished matrices, as ``Study.X`` has them. If it was trained on time series, it also takes
    those, as ``Study.series`` has them, with channels and time in either order.

    Parameters
    ----------
    steps, memory, verbose
        As for :class:`sklearn.pipeline.Pipeline`.
    spec : InputSpec, default=None
        What it was trained on. None, as in a slice of the model, leaves the samples as they are given.

    Attributes
    ----------
    calibration_ : Calibration or None
        Turns its decision scores into probabilities. A run fits it on held-out samples.
    """

    calibration_: Calibration | None = None

    def __init__(
        self, steps: Any, *, spec: InputSpec | None = None, memory: Any = None, verbose: bool = False
    ) -> None:
        super().__init__(steps, memory=memory, verbose=verbose)
        self.spec = spec

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        self.calibration_ = None
        return super().fit(self._described(X), y, **params)

    predict = _after_descriptor("predict")
    predict_proba = _after_descriptor("predict_proba")
    predict_log_proba = _after_descriptor("predict_log_proba")
    decision_function = _after_descriptor("decision_function")
    score = _after_descriptor("score")

    def _described(self, X: Any) -> Any:
        spec = self.spec
        if spec is None or spec.kind != "series" or spec.file_format.layout is None or self._is_finished(X):
            return X
        refuse_masked(X)
        layout = spec.file_format.layout
        n_bands = len(layout["parts"]) or 1
        series = [_time_first(np.asarray(one), n_bands * len(layout["kept"])) for one in X]
        table = metadata_table(id=np.arange(len(series)), label=np.full(len(series), ""))
        study = Study("series", series, table, sampling_rate=spec.sampling_rate, n_bands=n_bands)
        return describe(study, spec.descriptor).X

    def _is_finished(self, X: Any) -> bool:
        """Matrices are square. Epochs for prototypes have the shape that the first step was fitted on."""
        if not isinstance(X, list | tuple | np.ndarray) or not len(X):
            return True
        shapes = {np.shape(one) for one in X}
        fitted = tuple(getattr(self.steps[0][1], "sample_shape_", ()))
        return all(len(shape) != 2 or shape[0] == shape[1] or shape == fitted for shape in shapes)


def _time_first(series: Array, n_channels: int) -> Array:
    if n_channels not in series.shape:
        raise InputError(
            f"X holds a series of shape {series.shape}, but the model was trained on {n_channels} channels. "
            "Give it those channels, in the order of the training data."
        )
    return series.T if series.shape[0] == n_channels else series
