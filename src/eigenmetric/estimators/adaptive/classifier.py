"""A classifier that is trained on several subjects, and then adapted to a new one."""

from typing import Any, ClassVar, Self

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.adaptive.adapted import AdaptedClassifier
from eigenmetric.estimators.adaptive.base import Adaptable, are_mixed
from eigenmetric.estimators.adaptive.coverage import coverage_of
from eigenmetric.estimators.base import Seed, draw_seed, encode
from eigenmetric.estimators.classifiers.base import BaseClassifier
from eigenmetric.estimators.ensemble.classifier import AutoClassifier
from eigenmetric.estimators.preprocessing.align import Align
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form


class AdaptiveClassifier(Adaptable):
    """Train on several subjects, and then adapt to a new subject with few labels or none.

    ``fit`` aligns each group (usually a subject) as ``Align`` does, and trains one ``AutoClassifier`` on all
    the groups.

    ``adapt`` takes a batch of samples from a new subject, session or site. It aligns the batch, and predicts
    its labels with the trained model. With ``balanced=True``, it then refines these labels by predicting each
    sample from the rest of the batch. It returns a new classifier, which you use unchanged for all later
    samples from that source.

    Neither classifier stores any samples or group names.

    Parameters
    ----------
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    random_state : int, RandomState instance or None, default=0
        The seed for the cross-validation folds and the random features.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    shares_ : ndarray of shape (n_classes,)
        The proportion of the training samples in each class.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AutoClassifier : Use it if new samples will resemble the training data.
    Align : Align the matrices without classifying them.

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
        """Align each group, and train one classifier on all the groups.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices, not aligned.
        y : array-like of shape (n_samples,)
            The class of each sample.
        groups : array-like of shape (n_samples,), default=None
            The subject or site of each sample. Each group must contain a mix of the classes. If None, all the
            samples form one group.
        domains : array-like of shape (n_samples,), default=None
            Which samples to align together, if not the groups. For example, give each session of each subject
            its own value to align the sessions separately.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        spectra, codes, groups = self._training_data(X, y, groups)
        domains = groups if domains is None else encode(domains, len(codes), "domains")[1]
        domains = np.zeros(len(codes), int) if domains is None else domains
        if not are_mixed(codes, domains):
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
        """Estimate the probability of each class, without adapting to the subject.

        This assumes that the subject's mean matrix equals the mean of the training data.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices. Each is classified independently of the others.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class, in the order of ``classes_``.
        """
        spectra = self._queries(X)
        return self.others_.predict_proba(self.align_.spectra(spectra))

    def _aligned_to(self, batch: Spectra) -> tuple[AdaptedClassifier, BaseClassifier]:
        adapted = AdaptedClassifier(input=self.input)
        adapted.align_ = self.align_.for_batch(batch)
        return adapted, self.others_

    def _own_model(self) -> BaseClassifier:
        return AutoClassifier(random_state=self.seed_)
