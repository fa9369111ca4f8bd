"""What the classifier and the regressor share: a weighted sum of their members' scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.base import SampleEstimator, Seed
from eigenmetric.estimators.ensemble.last_steps import TrainingTargets
from eigenmetric.estimators.ensemble.members import MemberSpec, fit_members
from eigenmetric.estimators.ensemble.views import Views, views_of
from eigenmetric.estimators.preprocessing.recentring import mean_whitener
from eigenmetric.geometry.parallel import map_blocks, serial_blas
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form

_ENTRIES_AT_ONCE = 4_000_000


class Ensemble(SampleEstimator):
    """A subclass's ``_learn`` sets ``intercept_`` and ``search_``, and calls ``_keep``."""

    intercept_: Array
    search_: str
    order_: Array | None = None
    """The channels are sorted by their power, lest the random features depend on their order."""

    def __init__(self, *, input: Form = "spd", random_state: Seed = 0) -> None:
        self.input = input
        self.random_state = random_state

    def _training_views(self, spectra: Spectra) -> Views:
        self.order_ = np.einsum(
            "nij,nij,nj->i", spectra.vectors, spectra.vectors, spectra.log_values
        ).argsort()
        self.whitener_ = mean_whitener(spectra)[np.ix_(self.order_, self.order_)]
        return self._views(spectra)

    def _views(self, spectra: Spectra) -> Views:
        return views_of(spectra, self.whitener_, self.order_)

    def _keep(
        self,
        specs: Sequence[MemberSpec],
        shares: Array,
        factors: Array,
        views: Views,
        targets: TrainingTargets,
        seed: int,
    ) -> None:
        """Fit on all the samples those members that have a weight."""
        total = shares.sum() or 1.0
        self.weights_ = {spec.name: float(share / total) for spec, share in zip(specs, shares, strict=True)}
        used = np.flatnonzero(factors)
        self.factors_ = factors[used]
        self.members_ = fit_members(
            [specs[index] for index in used.tolist()], views, targets, seed, shares[used]
        )

    @serial_blas()
    def _combined_scores(self, X: Any) -> Array:
        spectra = self._queries(X)

        def of_block(rows: slice) -> Array:
            views = self._views(spectra[rows])
            total = np.tile(self.intercept_, (len(views), 1))
            for factor, member in zip(self.factors_, self.members_, strict=True):
                total += factor * member.scores(views)
            return total

        return np.concatenate(
            map_blocks(of_block, len(spectra), int(np.clip(_ENTRIES_AT_ONCE // spectra.d**2, 8, 256)))
        )

    @property
    def main_metric(self) -> str:
        """The name of the metric whose members have the largest total weight in the ensemble."""
        totals: dict[str, float] = {}
        for name, weight in self.weights_.items():
            totals[_metric_of(name)] = totals.get(_metric_of(name), 0.0) + weight
        return max(totals, key=totals.__getitem__)

    @serial_blas()
    def embed(self, X: Any) -> Array:
        """Map each matrix to a vector, using the metric that ``main_metric`` names.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_channels, n_channels)
            SPD matrices.

        Returns
        -------
        X_new : ndarray of shape (n_samples, n_features_new)
            One vector for each matrix. Euclidean distances between the vectors equal the metric's distances.
        """
        views = self._views(self._queries(X))
        used = [_metric_of(name) for name, weight in self.weights_.items() if weight]
        return self.members_[used.index(self.main_metric)].metric.embed(views) if used else views.tangent

    def fit_summary(self) -> dict[str, Any]:
        heaviest = max(self.weights_, key=self.weights_.__getitem__)
        return {"search": self.search_, "chosen": f"most weight on {heaviest}", "weights": self.weights_}


def _metric_of(name: str) -> str:
    """A member is named by its metric and, after a comma, its last step."""
    return name.partition(",")[0]
