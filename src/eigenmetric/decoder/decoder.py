"""A classifier of raw epochs that finds its own representation."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax

from eigenmetric.arrays import Array
from eigenmetric.decoder.adapted import AdaptedDecoder
from eigenmetric.decoder.epochs import as_epochs, refuse_matrices
from eigenmetric.decoder.parts import fitted_part, joined
from eigenmetric.decoder.search import search
from eigenmetric.decoder.signals import Signals, training_signals
from eigenmetric.errors import InputError
from eigenmetric.estimators.adaptive.base import Adaptable, are_mixed
from eigenmetric.estimators.adaptive.coverage import Coverage, coverage_of
from eigenmetric.estimators.base import Positive, Seed, draw_seed
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.ensemble.members import describe_stacking, stacking_folds
from eigenmetric.estimators.tuning.folds import usable_groups
from eigenmetric.geometry.parallel import map_blocks, serial_blas

_NAMED = 0.1
"""``found_`` names the representations with at least this weight."""
_CLEAR = 4.0
"""The gain in held-out log-likelihood below which chance may have picked the representation."""


class AutoDecoder(Adaptable):
    """Classify raw epochs of EEG, MEG or EMG, choosing suitable features automatically.

    You do not need to specify the experimental paradigm. The decoder tries several representations of the
    signal:

    - the covariance of the whole signal;
    - the covariance in several frequency bands, and with time lags;
    - spectral lines, which are narrow peaks in the spectrum;
    - the evoked response [1]_.

    It combines the representations that predict the label in cross-validation on the training data, and names
    them in ``found_``. If you pass ``groups`` (such as subjects) to ``fit``, the cross-validation holds out
    whole groups, provided that most samples belong to a class that occurs in several groups.

    All classes have the same weight, however many samples they have. The result does not depend on the units
    of the channels, and the fitted model stores no training samples. Call ``adapt`` to get a decoder for a
    new subject or session.

    Parameters
    ----------
    sampling_rate : float, default=None
        The sampling rate of the epochs, in Hz. You must set it before calling ``fit``.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds and the random features. An int makes fits repeatable.

    Attributes
    ----------
    found_ : str
        The main features that the decoder uses, such as "lines at 13, 17 and 21 Hz".
    weights_ : dict of str to float
        The weight of each representation that the decoder uses, largest first.
    search_ : str
        A sentence that says how the weights were found.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AutoClassifier : The equivalent for matrices that you have already computed.

    References
    ----------
    .. [1] A. Barachant and M. Congedo, "A plug&play P300 BCI using information geometry", arXiv:1409.0107,
       2014.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import AutoDecoder
    >>> random, y, seconds = np.random.default_rng(0), np.arange(80) % 2, np.arange(256) / 128
    >>> phases = 2 * np.pi * (np.where(y, 17, 13)[:, None] * seconds + random.random((80, 1)))
    >>> epochs = random.normal(size=(80, 4, 256)) + 0.3 * np.sin(phases)[:, None]  # sample × channel × time
    >>> model = AutoDecoder(sampling_rate=128).fit(epochs[:60], y[:60])
    >>> model.found_.split(";")[0]
    'lines at 13 and 17 Hz'
    >>> model.score(epochs[60:], y[60:])
    1.0
    """

    input: Any = "series"

    def __init__(self, sampling_rate: Positive | None = None, *, random_state: Seed = 0) -> None:
        self.sampling_rate = sampling_rate
        self.random_state = random_state

    def _prepare(self, X: Any) -> Array:
        return as_epochs(X)

    def _learn(self, epochs: Array, codes: Array, groups: Array | None) -> None:
        refuse_matrices(epochs)
        if self.sampling_rate is None:
            raise InputError(
                "AutoDecoder needs the sampling rate in Hz, as in AutoDecoder(sampling_rate=128)."
            )
        signals, groups = training_signals(epochs, float(self.sampling_rate)), usable_groups(codes, groups)
        self.rate_, self.sizes_, self.unmixing_ = signals.rate, signals.sizes, signals.unmixing
        self.seed_, self.shares_ = draw_seed(self.random_state), np.bincount(codes) / len(codes)
        folds = stacking_folds(codes, groups, self.seed_)
        kept = search(signals, codes, folds)
        self.parts_ = [
            fitted_part(one.representation, factor * one.blend.factors, one.features, codes, self.seed_)
            for factor, one in kept
        ]
        self.intercept_ = sum(factor * one.blend.bias for factor, one in kept) * np.log(self.shares_)
        total = sum(factor for factor, _ in kept)
        self.weights_ = {one.representation.name: factor / total for factor, one in kept}
        self.search_ = describe_stacking(folds, groups)
        self.found_ = self._found(max(one.evidence for _, one in kept) >= _CLEAR)
        features = [one.features for _, one in kept]
        self.metric_ = joined(
            [part.members[0].metric for part in self.parts_], [one for one, _ in kept], features
        )
        self.coverage_ = self._coverage(signals, features[0], codes, groups)

    def _found(self, is_clear: bool) -> str:
        if not is_clear:
            return "nothing that clearly predicts the label"
        pairs = zip(self.parts_, self.weights_.values(), strict=True)
        return "; ".join(
            part.representation.found(part.members) for part, weight in pairs if weight >= _NAMED
        )

    def _coverage(self, signals: Signals, features: Any, codes: Array, groups: Array | None) -> Coverage:
        """Under the main representation, with each group measured against its own mean."""
        main = self.parts_[0].representation
        points = main.plain.embed(features)
        if groups is None or not np.ptp(groups) or not are_mixed(codes, groups):
            return coverage_of(points, codes, np.zeros(len(codes), int))
        for group in np.unique(groups):
            points[groups == group] = main.plain.embed(main.referenced(signals[groups == group])[1])
        return coverage_of(points, codes, groups)

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """Estimate the probability of each class, assuming that all classes are equally common.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_times)
            Epochs with the same channels, length and sampling rate as the training epochs.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class, in the order of ``classes_``. The probabilities were calibrated on
            held-out training samples, so they are reliable only for similar samples.
        """
        epochs = self._queries(X)

        def of_block(rows: slice) -> Array:
            pairs = zip(self.parts_, self.features(epochs[rows]), strict=True)
            return self.intercept_ + sum(part.logits(features) for part, features in pairs)

        return softmax(np.concatenate(map_blocks(of_block, len(epochs), 256)), axis=1)

    @serial_blas()
    def embed(self, X: Any) -> Array:
        """Map each epoch to a vector, using the metrics learned for the chosen representations.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_times)
            Epochs.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_features_new)
            One vector for each epoch. Euclidean distances between the vectors equal the learned distances.
        """
        return self.metric_.embed(self.features(self._queries(X)))

    def features(self, epochs: Array) -> list[Any]:
        """Compute each chosen representation of epochs that are already validated. For internal use."""
        signals = self._signals(epochs)
        return [part.representation.features(signals) for part in self.parts_]

    def _signals(self, epochs: Array) -> Signals:
        return Signals(epochs, self.rate_, self.sizes_, self.unmixing_)

    def _aligned_to(self, batch: Array) -> tuple[AdaptedDecoder, BaseClassifier]:
        others, signals = copy(self), self._signals(batch)
        others.parts_ = [
            replace(part, representation=part.representation.referenced(signals)[0]) for part in self.parts_
        ]
        return AdaptedDecoder(self.rate_), others

    def _own_model(self) -> BaseClassifier:
        return AutoDecoder(self.rate_, random_state=self.seed_)

    def fit_summary(self) -> dict[str, Any]:
        return {
            "search": self.search_,
            "chosen": self.found_,
            "main": next(iter(self.weights_)),
            "weights": self.weights_,
        }
