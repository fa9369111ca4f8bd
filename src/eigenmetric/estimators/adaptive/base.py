"""Adapting a fitted classifier to a batch of a new subject, whatever its samples are."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.adaptive.adapted import AdaptedClassifier, Voter, floored, log_probabilities
from eigenmetric.estimators.adaptive.coverage import Coverage
from eigenmetric.estimators.adaptive.self_training import balancing_offsets, self_train
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.notes import listing

_FEWEST, _MOST = 10, 2000
"""The samples of a batch. Self-training takes the cube of their number, so of more it takes a draw."""
_HALF_TRUST = 5
"""With so many labels of each class, the subject's own model gets half of its full weight."""
_FEWEST_LABELS = 2
"""Of each class, for a subject's own model. It keeps their mean, and the mean of one is that sample."""
_PRIOR_LABELS = 10
"""Before a subject's labels say otherwise, the others' model is trusted as if it had passed on so many."""


def are_mixed(codes: Array, domains: Array) -> bool:
    """Whether most samples share their domain with another class. If not, aligning erases the classes."""
    return bool(pd.Series(codes).groupby(domains).transform("nunique").eq(1).mean() <= 0.5)


class Adaptable(BaseClassifier):
    """A subclass's ``fit`` sets the attributes below, and it writes the two methods that follow."""

    seed_: int
    shares_: Array
    coverage_: Coverage

    def _aligned_to(self, batch: Any) -> tuple[AdaptedClassifier, BaseClassifier]:
        """A classifier that aligns all samples as it would these; and the others' model, for aligned ones."""
        raise NotImplementedError

    def _own_model(self) -> BaseClassifier:
        """What learns from the subject's labelled samples."""
        raise NotImplementedError

    @serial_blas()
    def adapt(self, X: Any, y: Any = None, *, balanced: bool = False) -> AdaptedClassifier:
        """Build a classifier for a new subject, session or site from a batch of its samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, ...)
            The batch. It holds samples of the same kind and size as in ``fit``, not aligned.
        y : array-like of shape (n_samples,), default=None
            The class of each sample, with None or NaN for one without a label.
        balanced : bool, default=False
            Set this to True only if you know that the batch has the classes in about the same proportions as
            the training data. Unlabelled samples are then used too. If False, only labelled samples are used,
            and every class needs at least two.

        Returns
        -------
        classifier : estimator
            A new, fitted classifier with ``predict``, ``predict_proba`` and ``score``. The original
            classifier is not changed.

        Raises
        ------
        ValueError
            If classes are clearly missing from the batch, or if it has no labels and ``balanced`` is False.
        """
        samples = self._queries(X)
        codes = self._codes(y, len(samples))
        rows = self._rows_to_use(codes, balanced)
        samples, codes = samples[rows], codes[rows]
        adapted, others = self._aligned_to(samples if balanced else samples[self._in_shares(codes)])
        adapted.classes_, adapted.sample_shape_ = self.classes_, self.sample_shape_
        adapted.n_features_in_ = self.n_features_in_
        aligned, none = adapted.aligned(samples), np.zeros(len(self.classes_))
        adapted.voters_ = [(1.0, others, none)]
        if balanced and self._lacks_classes(adapted.unscaled_points(aligned), codes):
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
        adapted.voters_, logits = self._voters(others, aligned, codes, balanced)
        adapted.members_, adapted.offsets_, adapted.sharpness_ = [], none, 1.0
        if balanced:
            # Self-training is as sure on a weak signal as on a strong one, so it gives way to labels.
            say = 1 - adapted.voters_[1][0] if len(adapted.voters_) > 1 else np.inf
            trained = self_train(
                adapted.views(aligned),
                *adapted.metrics(aligned),
                logits,
                codes,
                self.shares_,
                self.seed_,
                say,
            )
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
        if not balanced and len(lacking := self._short_of_labels(codes)):
            what = f"too few labels of {listing(lacking)}" if codes.max() >= 0 else "no labels"
            raise InputError(
                f"The batch has {what}. Label at least {_FEWEST_LABELS} samples of each class or, if it "
                "holds the classes in about the training data's shares, say so with balanced=True "
                "(--balanced)."
            )
        if balanced and len(codes) < (fewest := max(_FEWEST, 2 * len(self.classes_))):
            raise InputError(f"The batch has {len(codes)} samples, but needs at least {fewest}. Record more.")
        if not balanced:
            return np.flatnonzero(codes >= 0)
        drawn = np.random.default_rng(self.seed_).permutation(len(codes))
        return np.sort(drawn[(codes[drawn] < 0).argsort(kind="stable")][:_MOST])

    def _short_of_labels(self, codes: Array) -> Array:
        """The classes with too few labels for a model of the subject's own."""
        return self.classes_[np.bincount(codes[codes >= 0], minlength=len(self.classes_)) < _FEWEST_LABELS]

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
        self, others: BaseClassifier, aligned: Any, codes: Array, balanced: bool
    ) -> tuple[list[Voter], Array]:
        """The others' model and one of the subject's labels; and their weighted logits for the batch."""
        logits, known, none = (
            log_probabilities(others, aligned),
            codes >= 0,
            np.zeros(len(self.classes_)),
        )
        offsets = balancing_offsets(logits, self.shares_) - np.log(self.shares_) if balanced else none
        logits = floored(logits + offsets)
        if len(self._short_of_labels(codes)):
            return [(1.0, others, offsets)], logits
        each = known.sum() / len(self.classes_)
        own_weight = float(each / (each + _HALF_TRUST))
        weight = (1 - own_weight / 2) * _trust(logits[known], codes[known])
        own = self._own_model().fit(aligned[known], codes[known])
        logits = weight * logits + own_weight * floored(log_probabilities(own, aligned))
        return [(weight, others, offsets), (own_weight, own, none)], logits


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
