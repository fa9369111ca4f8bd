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

    def _aligned_to(self, batch: Spectra) -> tuple[AdaptedClassifier, BaseClassifier]:
        adapted = AdaptedClassifier(input=self.input)
        adapted.align_ = self.align_.for_batch(batch)
        return adapted, self.others_

    def _own_model(self) -> BaseClassifier:
        return AutoClassifier(random_state=self.seed_)
