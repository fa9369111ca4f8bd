"""What every estimator shares: checked settings, labels, groups, seeds and sample shapes."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, Self, get_type_hints

import numpy as np
from pydantic import Field, InstanceOf, TypeAdapter, ValidationError
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, column_or_1d, validate_data

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, raise_errors
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.validation import Form, as_numbers, as_spectra, refuse_masked, sample_shape

Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]
Seed = Natural | InstanceOf[np.random.RandomState] | None
"""The type of ``random_state``."""


class NothingToLearnWarning(UserWarning):
    """The training data gives a learner nothing to work on, so it keeps the unlearned metric."""


class Estimator(BaseEstimator):
    """A scikit-learn estimator whose settings are checked against the annotations of ``__init__``."""

    # Under metadata routing, groups reach every step unasked: a step without them would tune across subjects.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    _input_ndim: ClassVar[tuple[int, ...]] = (2,)
    """The numbers of axes that ``X`` may have, for scikit-learn's tags."""
    _requires_y: ClassVar[bool] = True

    def _check_settings(self) -> None:
        self._typed_settings()

    def _typed_settings(self) -> dict[str, Any]:
        """Each setting in the type of its annotation, such as 1.0 for 1. One error lists all bad ones."""
        typed, errors = {}, []
        for name, adapter in _adapters(type(self).__init__).items():
            value = getattr(self, name)
            try:
                typed[name] = adapter.validate_python(_plain(value), strict=True)
            except ValidationError as error:
                wanted = dict.fromkeys(item["msg"].removeprefix("Input ") for item in error.errors())
                errors.append(f"{name}={value!r} {', or '.join(wanted)}.")
        raise_errors(errors, type(self).__name__)
        return typed

    def _start_fit(self, X: Any, n: int, y: Any, groups: Any) -> tuple[Array, Array | None]:
        """Record the shape of ``X``. Return the targets, and the groups as codes from 0."""
        targets = self._targets(y, n) if self._requires_y else np.zeros(n, dtype=int)
        self._note_shape(X)
        return targets, None if groups is None else encode(groups, n, "groups")[1]

    def _targets(self, y: Any, n: int) -> Array:
        """A regressor's numbers, or else the labels as indices into ``classes_``, which this records."""
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if isinstance(self, RegressorMixin):
            numbers = numbers_of_samples(y, n, "y")
            if not np.ptp(numbers):
                raise InputError(f"y holds one value only ({numbers[0]:g}). At least two are needed.")
            return numbers
        classes, codes = encode(y, n, "y")
        if len(classes) < 2:
            raise InputError(f"y holds one class only ({classes[0]!s}). At least two are needed.")
        self.classes_ = classes
        return codes

    def _note_shape(self, X: Any) -> None:
        """Record the shape of a sample, and the names of the columns of a data frame."""
        if hasattr(X, "columns") or hasattr(self, "feature_names_in_"):
            validate_data(self, X, skip_check_array=True)
        self.sample_shape_ = sample_shape(X)
        self.n_features_in_ = self.sample_shape_[0]

    def _check_fitted_on(self, X: Any) -> None:
        """Refuse use before ``fit``, and samples of another size than those of ``fit``."""
        check_is_fitted(self)
        if hasattr(X, "columns") or hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=False, skip_check_array=True)
        shape, fitted, name = sample_shape(X), tuple(self.sample_shape_), type(self).__name__
        if len(shape) == len(fitted) == 1 and shape != fitted:
            raise InputError(
                f"X has {shape[0]} features, but {name} is expecting {fitted[0]} features as input."
            )
        if shape != fitted:
            raise InputError(
                f"X holds samples of shape {shape}, but {name} was fitted on {fitted}. "
                "Reshape your data to one such sample along each step of the first axis."
            )

    def _nothing_to_learn(self, reason: str) -> None:
        message = f"{type(self).__name__} keeps the unlearned metric: {reason}"
        warnings.warn(message, NothingToLearnWarning, stacklevel=3)

    def fit_summary(self) -> dict[str, Any]:
        """What a run's report shows of this fit: see ``estimators.protocols.SummarisesFit``."""
        return {}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self._requires_y
        tags.input_tags.two_d_array = 2 in self._input_ndim
        tags.input_tags.three_d_array = 3 in self._input_ndim
        return tags


class SampleEstimator(Estimator):
    """An estimator with the usual ``fit``: check the settings and the data, then call ``_learn``.

    A subclass writes ``_learn``. If it takes other samples than SPD matrices, it writes ``_prepare`` too.
    """

    input: Form
    _input_ndim: ClassVar[tuple[int, ...]] = (3,)

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the estimator to the training data.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels) or (n_samples, n_features)
            The training samples, usually SPD matrices. ``AutoDecoder`` takes epochs of shape
            (n_samples, n_channels, n_times) instead, and some estimators take vectors or distances.
        y : array-like of shape (n_samples,)
            The class of each sample or, for a regressor, its target value.
        groups : array-like of shape (n_samples,), default=None
            The subject or site of each sample. Any cross-validation inside ``fit`` then holds out whole
            groups. The estimator's description gives any exceptions.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._learn(*self._training_data(X, y, groups))
        return self

    def _learn(self, samples: Any, targets: Array, groups: Array | None, /) -> None:
        """Set the fitted attributes, from what ``_training_data`` gives."""
        raise NotImplementedError

    def _prepare(self, X: Any) -> Any:
        """``X``, checked, in the form that the estimator works on."""
        return as_spectra(X, self.input)

    def _training_data(self, X: Any, y: Any, groups: Any) -> tuple[Any, Array, Array | None]:
        """Check all that ``fit`` was given. Return the prepared samples, the targets and the group codes."""
        self._check_settings()
        samples = self._prepare(X)
        return samples, *self._start_fit(X, len(samples), y, groups)

    def _queries(self, X: Any) -> Any:
        """New samples, checked against those of ``fit`` and prepared."""
        self._check_fitted_on(X)
        return self._prepare(X)


def draw_seed(random_state: Seed) -> int:
    """The seed of one fit: an integer as it is, or else a draw, which for None is from NumPy's global state.

    Call it once in a fit. Every fold and thread then starts from that seed, in whatever order they run.
    """
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


@cache
def _adapters(constructor: Callable[..., None]) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(constructor, include_extras=True)
    return {name: TypeAdapter(hint) for name, hint in hints.items() if name != "return"}


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, and any sequence as a tuple: YAML and grid searches give either."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return tuple(_plain(item) for item in value) if isinstance(value, list | tuple) else value


def encode(labels: Any, n: int, name: str) -> tuple[Array, Array]:
    """The distinct ``labels`` in order, and each sample's place among them. An error calls them ``name``."""
    column = _column(labels, n, name)
    if column.dtype.kind in "fO":
        for index, label in enumerate(column):
            if not isinstance(label, str | int | np.integer) and not _is_finite(label):
                raise InputError(
                    f"{name} is missing at sample {index} ({label}). Fill it or drop the sample."
                )
    try:
        classes, codes = np.unique(column, return_inverse=True)
    except TypeError:
        raise InputError(f"{name} mixes text and numbers. Give all its entries as text.") from None
    if name == "y" and column.dtype.kind in "fO":
        check_classification_targets(classes[:20])
    return classes, codes


def numbers_of_samples(values: Any, n: int, name: str) -> Array:
    """(n,): one finite number for each sample."""
    numbers, _ = as_numbers(_column(values, n, name), name)
    if not np.isfinite(numbers).all():
        index = np.isfinite(numbers).argmin()
        raise InputError(
            f"{name} is missing at sample {index} ({numbers[index]}). Fill it or drop the sample."
        )
    return numbers


def _column(values: Any, n: int, name: str) -> Array:
    refuse_masked(values, name)
    column = column_or_1d(values, warn=True)
    if len(column) != n:
        raise InputError(f"{name} has {len(column)} entries, but X has {n} samples. Give one for each.")
    return column


def _is_finite(label: Any) -> bool:
    return isinstance(label, float | np.floating) and bool(np.isfinite(label))
