"""A classifier that is trained on several subjects, and then adapted to a new one."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.adaptive.adapted import AdaptedClassifier, floored, log_probabilities, plain_views
from eigenmetric.estimators.adaptive.coverage import coverage_of
from eigenmetric.estimators.adaptive.self_training import balancing_offsets, self_train
from eigenmetric.estimators.base import Seed, draw_seed, encode
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.ensemble.classifier import AutoClassifier
from eigenmetric.estimators.preprocessing.align import Align
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form
from eigenmetric.notes import listing

_FEWEST, _MOST = 10, 2000
"""The samples of a batch. Self-training takes the cube of their number, so of more it takes a draw."""
_HALF_TRUST = 5
"""With so many labels of each class, the subject's own model gets half of its full weight."""
_PRIOR_LABELS = 10
"""Before a subject's labels say otherwise, the others' model is trusted as if it had passed on so many."""


class AdaptiveClassifier(BaseClassifier):
    """Learn from several subjects, and then adapt to a new one with a few of its labels or none.

    ``fit`` aligns each group, as ``Align`` does, and trains an ``AutoClassifier`` on all. ``adapt`` aligns a
    batch of a new subject, session or site, and labels it with that model. It then improves those labels by
    predicting each sample from the others, and returns a frozen classifier for all later samples. Neither
    keeps a sample or a group's name.

    Parameters
    ----------
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    random_state : int, RandomState instance or None, default=0
        Seeds the inner folds and the random features.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    shares_ : ndarray of shape (n_classes,)
        Each class's share of the training samples.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AutoClassifier : For samples like those of the training data.
    Align : The alignment alone.

    References
    ----------
    .. [1] P. Zanini, M. Congedo, C. Jutten, S. Said and Y. Berthoumieu, "Transfer learning: a Riemannian
       geometry framework with applications to brain-computer interfaces", IEEE Transactions on Biomedical
       Engineering 65(5), 1107–1116, 2018.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenmetric import AdaptiveClassifier, Covariances
    >>> random, y, subjects = np.random.default_rng(0), np.arange(160) % 2, np.arange(160) // 40
    >>> series = random.normal(size=(160, 4, 100)) * np.exp(random.normal(size=(4, 4, 1)))[subjects]
    >>> series[y == 1, 0] *= 2  # Each subject has other gains, and class 1 more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = AdaptiveClassifier().fit(X[:120], y[:120], groups=subjects[:120])
    >>> model.adapt(X[120:140], balanced=True).score(X[140:], y[140:])
    1.0
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "domains": True}

    def __init__(self, *, input: Form = "spd", random_state: Seed = 0) -> None:
        self.input = input
        self.random_state = random_state

    @serial_blas()
    def fit(self, X: Any, y: Any, groups: Any = None, domains: Any = None) -> Self:
        """Align the groups, and train on all of them.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices, not aligned.
        y : array-like of shape (n_samples,)
            The class of each sample.
        groups : array-like of shape (n_samples,), default=None
            The subject or site of each sample. Each must hold a mix of the classes. None makes all one group.
        domains : array-like of shape (n_samples,), default=None
            What to align, if not the groups: such as each session of each subject.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        spectra, codes, groups = self._training_data(X, y, groups)
        domains = groups if domains is None else encode(domains, len(codes), "domains")[1]
        domains = np.zeros(len(codes), int) if domains is None else domains
        if pd.Series(codes).groupby(domains).transform("nunique").eq(1).mean() > 0.5:
            raise InputError(
                "Most groups hold a single class, so aligning them would erase what tells the classes apart. "
                "Pass the sites as groups, or none."
            )
        self.seed_, self.shares_ = draw_seed(self.random_state), np.bincount(codes) / len(codes)
        align = Align().fit(spectra, domains=domains)
        aligned = align.spectra(spectra, domains)
        self.others_ = AutoClassifier(random_state=self.seed_).fit(aligned, codes, groups)
        self.coverage_ = coverage_of(align.unscaled_points(aligned, domains), codes, domains)
        self.align_ = align.for_batch(None)
        return self

    @serial_blas()
    def predict_proba(self, X: Any) -> Array:
        """Estimate each class's probability for a subject whose mean is that of the training data.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices. Each is labelled by itself, and nothing is adapted.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        spectra = self._queries(X)
        return self.others_.predict_proba(self.align_.spectra(spectra))

    @serial_blas()
    def adapt(self, X: Any, y: Any = None, *, balanced: bool = False) -> AdaptedClassifier:
        """Make a classifier for the subject, session or site that a batch comes from.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            The batch: SPD matrices, not aligned.
        y : array-like of shape (n_samples,), default=None
            The class of each sample, with None or NaN for one without a label.
        balanced : bool, default=False
            Your word that the batch holds the classes in about the training data's shares. Without it, only
            the samples with a label are used, and each class needs some.

        Returns
        -------
        classifier : estimator
            A new, fitted classifier with ``predict``, ``predict_proba`` and ``score``. This one stays as it
            is.

        Raises
        ------
        ValueError
            If the batch plainly lacks classes, or has no labels and is not ``balanced``.
        """
        spectra = self._queries(X)
        codes = self._codes(y, len(spectra))
        rows = self._rows_to_use(codes, balanced)
        spectra, codes = spectra[rows], codes[rows]
        adapted = AdaptedClassifier(input=self.input)
        adapted.classes_, adapted.sample_shape_ = self.classes_, self.sample_shape_
        adapted.n_features_in_ = self.n_features_in_
        adapted.align_ = self.align_.for_batch(spectra if balanced else spectra[self._in_shares(codes)])
        aligned = adapted.align_.spectra(spectra)
        if balanced and self._lacks_classes(adapted.align_.unscaled_points(aligned), codes):
            raise InputError(
                "The batch plainly lacks classes: it varies far less than any training group does between "
                f"its classes. Give samples of each of {listing(self.classes_)}, in about the training "
                "data's shares."
            )
        if balanced and self._disprove_shares(codes):
            raise InputError(
                "The batch's labels show that it does not hold the classes in the training data's shares. "
                "Leave balanced=True (--balanced) out."
            )
        adapted.voters_, logits = self._voters(aligned, codes, balanced)
        adapted.members_, adapted.offsets_, adapted.sharpness_ = [], np.zeros(len(self.classes_)), 1.0
        if balanced:
            # Self-training is as sure on a weak signal as on a strong one, so it gives way to labels.
            say = 1 - adapted.voters_[1][0] if len(adapted.voters_) > 1 else np.inf
            trained = self_train(plain_views(aligned), logits, codes, self.shares_, self.seed_, say)
            adapted.members_ = list(zip(trained.factors, trained.members, strict=True))
            adapted.offsets_ = trained.offsets
            adapted.sharpness_ = _as_sure_as(logits, trained.held_out)
        return adapted

    def _codes(self, y: Any, n: int) -> Array:
        """−1 for a sample without a label."""
        labels = np.full(n, None) if y is None else np.asarray(y, dtype=object)
        if labels.shape != (n,):
            raise InputError(
                f"y has the shape {labels.shape}, but X has {n} samples. Give a label or None for each."
            )
        places = {label: code for code, label in enumerate(self.classes_.tolist())}
        if unknown := {label for label in labels[pd.notna(labels)] if label not in places}:
            raise InputError(
                f"y holds {listing(map(repr, unknown), 5)}, but the classes are "
                f"{listing(map(repr, places))}. Give None for a sample without a label."
            )
        return np.array([places.get(label, -1) for label in labels])

    def _rows_to_use(self, codes: Array, balanced: bool) -> Array:
        if not balanced and (lacking := np.setdiff1d(np.arange(len(self.classes_)), codes)).size:
            what = f"no label of {listing(self.classes_[lacking])}" if codes.max() >= 0 else "no labels"
            raise InputError(
                f"The batch has {what}. Label some samples of each class or, if it holds the classes in "
                "about the training data's shares, say so with balanced=True (--balanced)."
            )
        if balanced and len(codes) < (fewest := max(_FEWEST, 2 * len(self.classes_))):
            raise InputError(f"The batch has {len(codes)} samples, but needs at least {fewest}. Record more.")
        if not balanced:
            return np.flatnonzero(codes >= 0)
        drawn = np.random.default_rng(self.seed_).permutation(len(codes))
        return np.sort(drawn[(codes[drawn] < 0).argsort(kind="stable")][:_MOST])

    def _in_shares(self, codes: Array) -> Array:
        """Rows with a label, repeated or cut so that they hold the classes in the training data's shares."""
        counts = np.maximum(np.round(self.shares_ * len(codes)).astype(int), 1)
        return np.concatenate([np.resize(np.flatnonzero(codes == code), n) for code, n in enumerate(counts)])

    def _lacks_classes(self, points: Array, codes: Array) -> bool:
        """Labels settle it, if most samples have one or all classes occur. Otherwise the spread does."""
        if len(set(codes) - {-1}) == len(self.classes_):
            return False
        return bool(np.mean(codes >= 0) > 0.5) or self.coverage_.lacks_classes(points)

    def _disprove_shares(self, codes: Array) -> bool:
        """Whether a class is far too common, or too rare even if all samples without a label were of it."""
        counts, expected = (
            np.bincount(codes[codes >= 0], minlength=len(self.shares_)),
            self.shares_ * len(codes),
        )
        slack = np.maximum(expected / 2, 1.5 * np.sqrt(expected))
        return bool(((counts > expected + 2 * slack) | (counts + np.sum(codes < 0) < expected - slack)).any())

    def _voters(
        self, aligned: Spectra, codes: Array, balanced: bool
    ) -> tuple[list[tuple[float, AutoClassifier, Array]], Array]:
        """The others' model and one of the subject's labels; and their weighted logits for the batch."""
        logits, known, none = (
            log_probabilities(self.others_, aligned),
            codes >= 0,
            np.zeros(len(self.classes_)),
        )
        offsets = balancing_offsets(logits, self.shares_) - np.log(self.shares_) if balanced else none
        logits = floored(logits + offsets)
        if len(set(codes[known])) < len(self.classes_):
            return [(1.0, self.others_, offsets)], logits
        each = known.sum() / len(self.classes_)
        own_weight = float(each / (each + _HALF_TRUST))
        weight = (1 - own_weight / 2) * _trust(logits[known], codes[known])
        own = AutoClassifier(random_state=self.seed_).fit(aligned[known], codes[known])
        logits = weight * logits + own_weight * floored(log_probabilities(own, aligned))
        return [(weight, self.others_, offsets), (own_weight, own, none)], logits


def _trust(logits: Array, codes: Array) -> float:
    """From 0 to 1: the factor under which the others' logits best predict a subject's labels."""

    def loss(factor: float) -> float:
        return -float(log_softmax(factor * logits, axis=1)[np.arange(len(codes)), codes].sum())

    best: Any = minimize_scalar(loss, bounds=(0, 1), method="bounded")
    return float((len(codes) * best.x + _PRIOR_LABELS) / (len(codes) + _PRIOR_LABELS))


def _as_sure_as(start: Array, logits: Array) -> float:
    """The factor that makes ``logits`` as sure, on average, as the calibrated ones at the ``start``.

    Self-training agrees with itself, whether it is right or not.
    """
    wanted = softmax(start, axis=1).max(axis=1).mean()

    def gap(factor: float) -> float:
        return float(abs(softmax(factor * logits, axis=1).max(axis=1).mean() - wanted))

    best: Any = minimize_scalar(gap, bounds=(0.01, 1), method="bounded")
    return float(best.x)
