"""One-vs-one support vector machines at rising penalties, for a search among them.

The solver is libsvm's: sequential minimal optimisation with second-order choice of the pair (Fan, Chen and
Lin, 2005). But each penalty starts from the solution of the one before, and its loops fill the vector units.
The kernel must have ones on its diagonal.
"""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.kernels.compiler import compiled

MOST_SAMPLES = 1024
"""A compiler vectorises a maximum, but not the search for its place. So the place is its last ten bits."""
_PLACE = MOST_SAMPLES - 1
_TOLERANCE = 1e-3
_LOWEST = -(2**31)


@compiled
def count_votes(
    kernel: Array, ends: Array, weights: Array, penalties: Array, steps_per_sample: int
) -> tuple[Array, int]:
    """How many of its duels each class wins, as (penalties, classes, queries); and the penalties solved.

    ``kernel`` is float32, from the training samples to themselves and then to the queries. Those are sorted
    by class, and ``ends`` has 0 and the end of each class. Past the first penalty, a duel that runs out of
    steps votes by the solution so far. That penalty and the later ones count as not solved.
    """
    n, n_classes, n_solved = len(kernel), len(ends) - 1, len(penalties)
    votes = np.zeros((n_solved, n_classes, kernel.shape[1] - n), np.int32)
    margins = np.empty(votes.shape[2])
    for first in range(n_classes):
        for second in range(first + 1, n_classes):
            n_first = ends[first + 1] - ends[first]
            size = n_first + ends[second + 1] - ends[second]
            rows, within = np.empty(size, np.int64), np.empty((size, size), np.float32)
            residuals, coefficients = np.empty(size), np.zeros(size)
            for i in range(size):
                rows[i] = ends[first] + i if i < n_first else ends[second] + i - n_first
                residuals[i] = 1.0 if i < n_first else -1.0
                _copy(kernel[rows[i], ends[first] :], within[i, :n_first])
                _copy(kernel[rows[i], ends[second] :], within[i, n_first:])
            lows, highs = np.zeros(size), np.zeros(size)
            for turn in range(len(penalties)):
                for i in range(size):
                    if i < n_first:
                        highs[i] = penalties[turn] * weights[rows[i]]
                    else:
                        lows[i] = -penalties[turn] * weights[rows[i]]
                most_steps = steps_per_sample * size if turn else 10**7
                if not _solve(within, lows, highs, coefficients, residuals, most_steps) and turn:
                    n_solved = min(n_solved, turn)
                margins[:] = _intercept(lows, highs, coefficients, residuals)
                for i in range(size):
                    if coefficients[i]:
                        to_queries = kernel[rows[i], n:]
                        for query in range(len(margins)):
                            margins[query] += coefficients[i] * to_queries[query]
                for query in range(len(margins)):
                    votes[turn, first, query] += margins[query] > 0
                    votes[turn, second, query] += margins[query] <= 0
    return votes, n_solved


@compiled
def _copy(source: Array, target: Array) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@compiled
def _solve(
    kernel: Array, lows: Array, highs: Array, coefficients: Array, residuals: Array, most_steps: int
) -> bool:
    """Move the signed ``coefficients`` within their bounds. ``residuals`` stays labels − kernel · those."""
    i, j, step, top = 0, 0, 0.0, 0.0
    for _ in range(most_steps):
        of_i, of_j, best = kernel[i], kernel[j], np.int32(_LOWEST)
        for t in range(len(residuals)):
            residual = residuals[t] - step * (np.float64(of_i[t]) - np.float64(of_j[t]))
            residuals[t] = residual
            # Taken from the last maximum, single precision tells the largest ones apart.
            key = _ranked(residual - top, t)
            best = max(best, key if coefficients[t] < highs[t] else np.int32(_LOWEST))
        i = int(best & _PLACE)
        of_i, top, best, widest = kernel[i], residuals[i], np.int32(0), np.int32(0)
        for t in range(len(residuals)):
            gap = np.float32(max(top - residuals[t], 0.0))
            gap = gap if coefficients[t] > lows[t] else np.float32(0)
            widest = max(widest, np.float32(gap).view(np.int32))
            best = max(best, _ranked(gap * gap / max(np.float32(1) - of_i[t], np.float32(1e-12)), t))
        if np.int32(widest).view(np.float32) < _TOLERANCE:
            return True
        j = int(best & _PLACE)
        room_of_i, room_of_j = highs[i] - coefficients[i], coefficients[j] - lows[j]
        step = min((top - residuals[j]) / max(2.0 - 2.0 * of_i[j], 1e-12), room_of_i, room_of_j)
        coefficients[i] = highs[i] if step == room_of_i else coefficients[i] + step
        coefficients[j] = lows[j] if step == room_of_j else coefficients[j] - step
    residuals -= step * (kernel[i].astype(np.float64) - kernel[j])
    return False


@compiled
def _ranked(value: float, place: int) -> np.int32:
    """An integer that sorts as the value does, and ends in its place."""
    bits = np.float32(value).view(np.int32)
    return np.int32(np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF)) & ~_PLACE | place)


@compiled
def _intercept(lows: Array, highs: Array, coefficients: Array, residuals: Array) -> float:
    """The mean residual of the samples on the margin, or without any the middle of what the others allow."""
    total, count, least, most = 0.0, 0, -np.inf, np.inf
    for t in range(len(residuals)):
        if coefficients[t] <= lows[t]:
            least = max(least, residuals[t])
        elif coefficients[t] >= highs[t]:
            most = min(most, residuals[t])
        else:
            total, count = total + residuals[t], count + 1
    return total / count if count else (least + most) / 2
