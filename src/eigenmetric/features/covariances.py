"""The descriptor of a run, for time series, as a scikit-learn transformer."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import TransformerMixin

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Count, Estimator, NonNegative, Positive
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor, KernelWidth, LassoPenalty, Shrinkage
from eigenmetric.geometry.validation import refuse_masked
from eigenmetric.study import Study, metadata_table


class Covariances(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Estimate a covariance matrix, or another SPD matrix, from each multichannel time series.

    The parameters match the options under ``descriptor`` in a config file, and give the same matrices as
    ``eigenmetric run``. Each matrix depends only on its own series, so ``transform`` also works without
    ``fit``. Unlike pyRiemann's ``Covariances``, this class applies shrinkage by default.

    Parameters
    ----------
    representation : {"auto", "covariance", "correlation", "kernel", "inverse-covariance"}, default="auto"
        The kind of matrix. "auto" means the covariance, with the divisor n_times − 1. "kernel" is a Gaussian
        kernel between the channels [2]_.
    features : {"auto", "none", "motion", "differences"}, default="auto"
        The variables from which the matrix is computed. "auto" and "none" use the channels as they are.
        "motion" uses the channels and their central differences over time. "differences" replaces the
        channels with their backward and forward differences.
    shrinkage : str, float or None, default="auto"
        How to regularise each matrix so that it is positive definite. The methods are "ledoit-wolf" [1]_,
        "scaled-ledoit-wolf" and "graphical-lasso". "scaled-ledoit-wolf" shrinks the correlations, so the
        channels may have different units. A number s below 1 turns a d × d matrix X into
        (1 − s) X + s · trace(X) / d · I. "none" or None turns shrinkage off. "auto" uses "ledoit-wolf" for a
        correlation or kernel matrix, and "scaled-ledoit-wolf" otherwise.
    ridge : float, default=0.0
        A constant that is added to the diagonal, after shrinkage and before any inversion.
    lasso_penalty : float, default=0.1
        The graphical lasso's penalty, on the scale of correlations.
    kernel_width : float, default=2.6
        The width σ of the Gaussian kernel, as a multiple of the mean distance between channels.
    normalise : bool, default=False
        Whether to subtract the mean over the features at each time point, and then scale each feature's time
        series to unit norm.
    drop_channels : tuple of int, default=()
        The channels to leave out, counted from 1.
    bands : tuple of (float, float), default=()
        Frequency bands in Hz. One matrix is computed for each band, and these form the diagonal blocks of the
        result.
    sampling_rate : float, default=None
        The sampling rate in Hz. It is needed only with ``bands``.
    n_bands : int, default=1
        The number of bands, if the series are already band-pass filtered and contain all the channels once
        for each band. For series from ``read_study``, pass ``study.n_bands``.

    Attributes
    ----------
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    read_study : Read files into series and matrices.
    TangentSpace : Turn the matrices into vectors.

    References
    ----------
    .. [1] O. Ledoit and M. Wolf, "A well-conditioned estimator for large-dimensional covariance matrices",
       Journal of Multivariate Analysis 88(2), 365–411, 2004.
    .. [2] L. Wang, J. Zhang, L. Zhou, C. Tang and W. Li, "Beyond covariance: feature representation with
       nonlinear kernel matrices", ICCV, 2015.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import Covariances
    >>> epochs = np.random.default_rng(0).normal(size=(10, 4, 256))
    >>> Covariances().fit_transform(epochs).shape
    (10, 4, 4)
    >>> Covariances(bands=((8, 13), (13, 30)), sampling_rate=128).fit_transform(epochs).shape
    (10, 8, 8)
    """

    input = "series"
    _input_ndim = (3,)
    _requires_y = False

    def __init__(
        self,
        *,
        representation: Literal["auto", "covariance", "correlation", "kernel", "inverse-covariance"] = "auto",
        features: Literal["auto", "none", "motion", "differences"] | None = "auto",
        shrinkage: Shrinkage | None = "auto",
        ridge: NonNegative = 0.0,
        lasso_penalty: LassoPenalty = 0.1,
        kernel_width: KernelWidth = 2.6,
        normalise: bool = False,
        drop_channels: tuple[Count, ...] = (),
        bands: tuple[tuple[Positive, Positive], ...] = (),
        sampling_rate: Positive | None = None,
        n_bands: Count = 1,
    ) -> None:
        self.representation = representation
        self.features = features
        self.shrinkage = shrinkage
        self.ridge = ridge
        self.lasso_penalty = lasso_penalty
        self.kernel_width = kernel_width
        self.normalise = normalise
        self.drop_channels = drop_channels
        self.bands = bands
        self.sampling_rate = sampling_rate
        self.n_bands = n_bands

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Check the settings, and note the number of channels. Nothing is learned.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_times), or list of arrays
            Time series. In a list, each has the shape (n_channels, n_times), and their lengths may differ.
        y, groups : None
            Ignored.

        Returns
        -------
        self : object
            The transformer.
        """
        self._descriptor()
        self.n_features_in_ = _time_first(X)[0].shape[1]
        return self

    def transform(self, X: Any) -> Array:
        """Estimate the matrix of each series.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_times), or list of arrays
            Time series. In a list, each has the shape (n_channels, n_times), and their lengths may differ.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_rows, n_rows)
            Symmetric matrices, with one row for each channel that is not dropped. The number of rows doubles
            if ``features`` is "motion" or "differences", and is multiplied by the number of ``bands``.
        """
        descriptor, series = self._descriptor(), _time_first(X)
        n_channels = series[0].shape[1]
        if n_channels != getattr(self, "n_features_in_", n_channels):
            raise InputError(
                f"X has {n_channels} channels, but Covariances was fitted on {self.n_features_in_}. "
                "Give the same channels, in the shape (n_samples, n_channels, n_times)."
            )
        if n_channels % self.n_bands:
            raise InputError(f"X has {n_channels} channels, which cannot be {self.n_bands} equal bands.")
        table = metadata_table(id=np.arange(len(series)), label=np.full(len(series), ""))
        study = Study("series", series, table, sampling_rate=self.sampling_rate, n_bands=self.n_bands)
        described = describe(study, descriptor)
        for note in described.notes:
            warnings.warn(str(note), stacklevel=2)
        return described.X

    def _descriptor(self) -> Descriptor:
        settings = self._typed_settings()
        del settings["n_bands"]
        if settings.pop("sampling_rate") is None and settings["bands"]:
            raise InputError("Covariances: bands needs the sampling rate. Pass sampling_rate, in Hz.")
        return Descriptor(**settings).resolved("series")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _time_first(X: Any) -> list[Array]:
    """The series as (time, channel) arrays, which is how ``describe`` takes them."""
    refuse_masked(X)
    series = [np.asarray(one).T for one in X] if np.iterable(X) else []
    if not series:
        raise InputError("X holds no series. Pass an array of shape (n_samples, n_channels, n_times).")
    for index, one in enumerate(series):
        if one.ndim != 2:
            raise InputError(
                f"X: sample {index} has shape {one.T.shape}, but a series has (n_channels, n_times). "
                "For a single series, pass X[None]."
            )
        if one.shape[1] != series[0].shape[1]:
            raise InputError(
                f"X: sample {index} has {one.shape[1]} channels, but sample 0 has {series[0].shape[1]}. "
                "Give each series the same channels, in the shape (n_channels, n_times)."
            )
    return series
