"""α-CML's map, learned under a smooth loss."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import Count, NonNegative
from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.metric_learning.spectral.mapping import Coordinates, SpectralMap
from eigenmetric.estimators.metric_learning.spectral.shared_map import SharedMap
from eigenmetric.estimators.metric_learning.spectral.soft_solver import (
    SoftNeighborEstimator,
    SoftSolution,
    solve,
)
from eigenmetric.estimators.preprocessing.recentring import mean_whitener, recentre
from eigenmetric.estimators.tuning.folds import usable_groups
from eigenmetric.geometry.spectra import Spectra, unvectorize
from eigenmetric.geometry.validation import Form


class SpectralMetric(MatrixLearner, SoftNeighborEstimator):
    """Learn a distance between SPD matrices by adjusting their eigenvalues and mixing their channels.

    Write a matrix as X = U diag(exp e) Uᵀ. The log-eigenvalues e are sorted largest first, and measured from
    a reference level that is computed from the training data. The model learns the powers α, the offsets b
    and the mixing matrix W of this map, in which ∘ multiplies entry by entry:

    log X ↦ Wᵀ U diag(α∘e + b) Uᵀ W

    Training uses a soft nearest-neighbour loss. Each sample picks one neighbour at random, and nearer
    neighbours are more likely. The loss is low if that neighbour probably has the right class.

    The learned distances do not depend on the units of the input or on the order of the channels. For n
    samples and d channels, one step of the solver takes O(n·d³ + n·n_neighbors·d²) time.

    Parameters
    ----------
    n_neighbors : int, default=32
        The number of nearest samples among which each sample picks its neighbour.
    penalty : float, default=1.0
        The regularisation strength, relative to the loss summed over the samples. Larger values keep the
        metric closer to the log-Euclidean one.
    offsets : bool, default=True
        Whether to learn the offsets b. Otherwise b = 0.
    smoothness : float, default=1.0
        The penalty on differences between adjacent entries of α, and between adjacent entries of b. 0 turns
        this penalty off.
    congruence : bool, default=True
        Whether to learn the mixing matrix W together with α. Otherwise W is the identity.
    recentre : bool, default=False
        Whether to whiten every matrix by the training mean first.
    across_groups : bool, default=True
        Whether training takes a sample's neighbours only from other groups, such as other subjects. This
        applies if you pass ``groups`` to ``fit``, and most samples belong to a class that occurs in several
        groups.
    max_iter : int, default=9
        The maximum number of steps of the L-BFGS solver.
    input : {"spd", "log"}, default="spd"
        Whether ``X`` holds SPD matrices or their logarithms.
    output : {"spd", "log"}, default="spd"
        Whether ``transform`` returns SPD matrices or their logarithms. Logarithms work even if the matrices
        are too ill-conditioned for float64.

    Attributes
    ----------
    alpha_ : ndarray of shape (n_channels,)
        One power for each eigenvalue, largest eigenvalue first. A power of 1 means no change.
    map_ : SpectralMap
        The learned map, with the attributes ``alpha`` (α), ``offsets`` (b) and ``congruence`` (W).
    whitener_ : ndarray of shape (n_channels, n_channels) or None
        The inverse square root of the training mean, or None if ``recentre`` is False.
    objective_ : list of float
        The objective after each step.
    n_iter_ : int
        The number of steps taken.
    stop_reason_ : str
        Why the solver stopped.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    n_features_in_ : int
        The number of channels seen in ``fit``.

    See Also
    --------
    AlphaCML : Learn only the powers, as in [1]_.
    AutoMetric : Use this map only if cross-validation shows a gain.

    References
    ----------
    .. [1] L. Zhou, L. Wang, J. Zhang, Y. Shi and Y. Gao, "Revisiting metric learning for SPD matrix based
       visual representation", CVPR, 2017.
    .. [2] J. Goldberger, S. Roweis, G. Hinton and R. Salakhutdinov, "Neighbourhood components analysis",
       NIPS, 2004.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from eigenmetric import KNN, Covariances, SpectralMetric
    >>> series, y = np.random.default_rng(0).normal(size=(60, 4, 100)), np.arange(60) % 2
    >>> series[y == 1, 0] *= 2  # Class 1 has more power in the first channel.
    >>> X = Covariances().fit_transform(series)
    >>> model = make_pipeline(SpectralMetric(), KNN()).fit(X[:40], y[:40])
    >>> model.score(X[40:], y[40:])
    1.0
    >>> model[0].alpha_.shape
    (4,)
    """

    def __init__(
        self,
        n_neighbors: Annotated[int, Field(ge=2)] = 32,
        *,
        penalty: NonNegative = 1.0,
        offsets: bool = True,
        smoothness: NonNegative = 1.0,
        congruence: bool = True,
        recentre: bool = False,
        across_groups: bool = True,
        max_iter: Count = 9,
        input: Form = "spd",
        output: Form = "spd",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.penalty = penalty
        self.offsets = offsets
        self.smoothness = smoothness
        self.congruence = congruence
        self.recentre = recentre
        self.across_groups = across_groups
        self.max_iter = max_iter
        self.input = input
        self.output = output

    def _learn(self, spectra: Spectra, codes: Array, groups: Array | None) -> None:
        self.whitener_ = mean_whitener(spectra) if self.recentre else None
        self.map_, solution = self._learn_map(recentre(spectra, self.whitener_), codes, groups)
        self.alpha_ = self.map_.alpha
        self._record(solution)

    def _learn_map(
        self, spectra: Spectra, codes: Array, groups: Array | None
    ) -> tuple[SpectralMap, SoftSolution | None]:
        coordinates = Coordinates(spectra, self.offsets, self.smoothness, self.congruence)
        groups = usable_groups(codes, groups) if self.across_groups else None
        mine = partial(SharedMap(spectra, coordinates).mine, codes=codes, groups=groups, k=self.n_neighbors)
        solution = solve(mine, coordinates.size, self.penalty, self.max_iter) if np.ptp(codes) else None
        u = solution.coordinates if solution else np.zeros(coordinates.size)
        return coordinates.map(u).rescaled(spectra), solution

    def _map(self, spectra: Spectra) -> Array:
        logs = unvectorize(self.map_.embed(recentre(spectra, self.whitener_)))
        logs += self.map_.level * np.eye(spectra.d)
        return logs

    def fit_summary(self) -> dict[str, Any]:
        return {"alpha": self.alpha_.tolist(), **super().fit_summary()}
