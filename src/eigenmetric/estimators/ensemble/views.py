"""Several vectors for each matrix, made without labels, from which all metrics of an ensemble start."""

from dataclasses import dataclass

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
        return Views(*(vectors[rows] for vectors in vars(self).values()))


def views_of(spectra: Spectra, whitener: Array | None) -> Views:
    n, d = len(spectra), spectra.d
    p = d * (d + 1) // 2
    views = Views(np.empty((n, p)), np.empty((n, p)), np.empty((n, p)), np.empty((n, 2 * d)))

    def fill(rows: slice) -> None:
        given = spectra[rows]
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
