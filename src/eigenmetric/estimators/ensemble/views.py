"""Several vectors for each matrix, made without labels, from which all metrics of an ensemble start."""

from dataclasses import dataclass, replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.estimators.preprocessing.recentring import recentre
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra, vectorize


@dataclass(frozen=True)
class Views:
    """Each field has a row for each sample. None depends on the matrices' unit, but for a constant."""

    tangent: Array
    """The logarithm of the matrix, after whitening by the training mean."""
    whitened: Array
    """The whitened matrix itself."""
    correlations: Array
    variances: Array
    """The logarithm of each channel's variance, and of what is left of that given the other channels."""

    def __len__(self) -> int:
        return len(self.tangent)

    def __getitem__(self, rows: Array | slice) -> "Views":
        return _SomeViews(self, rows)


class _SomeViews(Views):
    """The views of some samples. A field is copied only for as long as it is used."""

    def __init__(self, whole: Views, rows: Array | slice) -> None:
        self.__dict__.update(_whole=whole, _rows=rows)

    def __len__(self) -> int:
        return len(self.variances)

    def __getattr__(self, field: str) -> Array:
        return getattr(self._whole, field)[self._rows]


def views_of(spectra: Spectra, whitener: Array | None, order: Array | None = None) -> Views:
    """With the channels in this ``order``, in which the ``whitener`` has them too."""
    n, d = len(spectra), spectra.d
    p = d * (d + 1) // 2
    views = Views(np.empty((n, p)), np.empty((n, p)), np.empty((n, p)), np.empty((n, 2 * d)))

    def fill(rows: slice) -> None:
        given = spectra[rows]
        given = given if order is None else replace(given, vectors=given.vectors[:, order])
        whitened = recentre(given, whitener)
        views.tangent[rows] = whitened.embed(whitened.log_values)
        views.whitened[rows] = whitened.embed(np.exp(whitened.log_values))
        matrices = given.matrices()
        variances = np.einsum("nii->ni", matrices)
        precisions = np.einsum("nij,nj->ni", given.vectors**2, np.exp(-given.log_values))
        views.variances[rows] = np.hstack([np.log(variances), -np.log(precisions)])
        deviations = np.sqrt(variances)
        views.correlations[rows] = vectorize(matrices / deviations[:, :, None] / deviations[:, None, :])

    map_blocks(fill, n, matrices_per_block(d))
    return views
