"""``PairForms`` for one large fit, which sweeps over the same pairs at every step."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.compiled import compiled
from eigenmetric.geometry.lanes import WIDTH, load, spread, store
from eigenmetric.geometry.pair_kernels import aligned
from eigenmetric.geometry.pairs import PairForms
from eigenmetric.geometry.parallel import map_blocks, matrices_per_block
from eigenmetric.geometry.spectra import Spectra

_PIECE = 1024
"""Log-vectors are cut into pieces no longer than this, so that those of a tile of pairs fit the cache."""


class SweptForms(PairForms):
    """The forms of the pairs ``rows[pairs]``, with the log-vectors laid out for the processor's cache.

    It is fastest where samples that are near in ``rows`` have the same partners.
    """

    def __init__(self, spectra: Spectra, rows: Array, pairs: Array) -> None:
        super().__init__(spectra, rows[pairs])
        n, d = len(rows), spectra.d
        self._U, self._e = np.ascontiguousarray(spectra.vectors), np.ascontiguousarray(spectra.log_values)
        self._has_ties = np.count_nonzero(spectra.tied, axis=1) > 0
        self._rows, self._transposed = rows, np.empty((n, d, d))
        map_blocks(lambda part: np.copyto(self._transposed[part], self._U[rows[part]].mT), n, 64)
        self._local = pairs
        length = d * (d + 1) // 2
        pieces = -(-length // _PIECE)
        self._points = _lanes(pieces * 2 * n, -(-length // pieces)).reshape(pieces, 2 * n, -1, WIDTH)

    def total(self, places: Array, weights: Array) -> Array:
        d, tied = self.spectra.d, self._has_ties[self.pairs[places]].any(axis=1)
        total = super().total(places[tied], weights[tied])
        pairs, weights = self.pairs[places[~tied]], weights[~tied]

        def cross(rows: slice) -> Array:
            C = _lanes(d, d)
            _add_cross(self._U, self._e, pairs[rows], weights[rows], _lanes(d + 1, d), _lanes(d, d), C)
            return C.reshape(d, -1)[:, :d]

        size = max(8 * matrices_per_block(d), -(-len(pairs) // 64))
        C = sum(map_blocks(cross, len(pairs), size), np.zeros((d, d)))
        own = np.bincount(pairs.ravel(), weights.repeat(2), len(self._e))
        return total + np.diag(own @ self._e**2) - C - C.T

    def evaluate(self, alphas: Array, directions: Array) -> Array:
        out = np.empty((len(alphas), 3, len(self.pairs)))
        for alpha, direction, products in zip(alphas, directions, out, strict=True):
            self._sweep(alpha, direction, products)
        return out

    def _sweep(self, alpha: Array, direction: Array, out: Array) -> None:
        n, d, _ = self._transposed.shape
        powers = [self.spectra.average_ties(one)[self._rows] for one in (alpha, direction)]
        values = np.stack(powers, axis=1) * self._e[self._rows, None]
        points = self._points.reshape(len(self._points), 2 * n, -1)

        def embed(part: slice) -> None:
            work = np.empty((d, d)), np.empty((d, d)), np.zeros(points[:, 0].size)
            _embed(self._transposed, values, part.start, part.stop, *work, points)

        def multiply(part: slice) -> None:
            products = np.zeros((3, part.stop - part.start))
            _add_products(self._points, self._local[part], _lanes(3, 1), products)
            out[:, part] = 2 * products

        map_blocks(embed, n, 4 * matrices_per_block(d))
        map_blocks(multiply, len(self.pairs), min(-(-len(self.pairs) // 4), 8192))


def _lanes(rows: int, columns: int) -> Array:
    """(rows, groups, WIDTH): zeros with room for ``columns`` in a row, which starts on a cache line."""
    return aligned(rows, -(-columns // WIDTH))


@compiled
def _embed(
    V: Array, values: Array, start: int, stop: int, scaled: Array, S: Array, z: Array, out: Array
) -> None:
    """Log-vectors over √2, from V = Uᵀ and two sets of ``values`` (n, 2, d), as rows 2x and 2x + 1."""
    d, width = V.shape[1], out.shape[2]
    for row in range(2 * start, 2 * stop):
        x = row // 2
        for k in range(d):
            value = values[x, row % 2, k]
            for j in range(d):
                scaled[k, j] = value * V[x, k, j]
        np.dot(V[x].T, scaled, S)
        for i in range(d):
            target = z[i * (i + 1) // 2 :]
            for j in range(i):
                target[j] = S[i, j]
            target[i] = 0.5**0.5 * S[i, i]
        for piece in range(len(out)):
            source, target = z[piece * width :], out[piece, row]
            for j in range(width):
                target[j] = source[j]


@compiled
def _add_products(points: Array, pairs: Array, sums: Array, out: Array) -> None:
    """Add a·a, a·b and b·b, where a and b are a pair's differences of the even and of the odd rows."""
    for piece in points:
        for p in range(len(pairs)):
            x, y = 2 * pairs[p, 0], 2 * pairs[p, 1]
            aa = ab = bb = spread(0.0)
            for k in range(piece.shape[1]):
                a, b = load(piece, x, k) - load(piece, y, k), load(piece, x + 1, k) - load(piece, y + 1, k)
                aa, ab, bb = aa + a * a, ab + a * b, bb + b * b
            store(sums, 0, 0, aa)
            store(sums, 1, 0, ab)
            store(sums, 2, 0, bb)
            for row in range(3):
                total = 0.0
                for lane in range(WIDTH):
                    total += sums[row, 0, lane]
                out[row, p] += total


@compiled
def _add_cross(U: Array, e: Array, pairs: Array, weights: Array, partner: Array, W: Array, C: Array) -> None:
    """Add each weighted C of Eq. 4 to ``C``. ``partner`` holds U_y, with e_y as one more row."""
    d, groups = len(C), C.shape[1]
    padded, product = partner.reshape(d + 1, groups * WIDTH), W.reshape(d, groups * WIDTH)
    Uy, y = padded[:d], -1
    for p in range(len(pairs)):
        x = pairs[p, 0]
        if pairs[p, 1] != y:
            y = pairs[p, 1]
            for i in range(d):
                padded[d, i] = e[y, i]
                for j in range(d):
                    padded[i, j] = U[y, i, j]
        np.dot(U[x].T, Uy, product)
        for i in range(d):
            factor = spread(weights[p] * e[x, i])
            for k in range(groups):
                w = load(W, i, k)
                store(C, i, k, load(C, i, k) + factor * load(partner, d, k) * w * w)
