"""The eigendecomposition of a stack of symmetric matrices, with which nearly every method starts."""

from math import ceil

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.native.library import Eigensolver, eigensolvers
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block


def solver_for(d: int) -> Eigensolver | None:
    """The native solver for matrices of this size, or None where LAPACK does."""
    return next((solver for solver in eigensolvers() if 0 < d <= solver.largest), None)


def eigh_descending(S: Array) -> tuple[Array, Array]:
    """Eigenvalues (n, d), largest first, and eigenvectors (n, d, d) of the symmetric parts of ``S``.

    The size alone picks the solver, so a matrix gives the same bits in any stack, and by itself.
    """
    d, values, vectors = S.shape[-1], np.empty(S.shape[:2]), np.empty(S.shape)
    solver = solver_for(d)

    def by_lapack(rows: slice | Array) -> None:
        part = np.add(S[rows], S[rows].mT, out=vectors[rows])
        part *= 0.5
        rising, axes = np.linalg.eigh(part)
        values[rows], vectors[rows] = rising[:, ::-1], axes[:, :, ::-1]

    def fill(rows: slice) -> None:
        if solver is None:
            return by_lapack(rows)
        solver.decompose(S[rows], values[rows], vectors[rows])
        if len(left := np.flatnonzero(np.isnan(values[rows, 0]))):
            by_lapack(rows.start + left)

    # Either solver sets up its memory once for a block, which for large matrices takes a while.
    map_blocks(fill, len(S), max(matrices_per_block(d), min(8, ceil(len(S) / 2))))
    return values, vectors


def graded_eigh(S: Array) -> tuple[Array, Array]:
    """The same for one SPD matrix whose channels differ in size by any factor.

    Jacobi's method on the Cholesky factor finds even the smallest eigenvalue to nearly all of its digits
    (Demmel and Veselić, 1992).
    """
    from scipy.linalg.lapack import dgejsv

    roots, _, vectors, work, _, _ = dgejsv(
        np.linalg.cholesky(S / 2 + S.T / 2).T, joba=0, jobu=3, jobv=0, jobr=0
    )
    return (roots * work[0] / work[1]) ** 2, vectors
