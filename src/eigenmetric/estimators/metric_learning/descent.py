"""Limited-memory BFGS for objectives with corners and with a wall, beyond which they are infinite.

SciPy's L-BFGS-B gives up at an infinite value, which is how the rim of the hyperbolic domain shows
itself. On the p² unknowns of a linear map its own arithmetic also costs more than the objective.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import daxpy

from eigenmetric.arrays import Array
from eigenmetric.progress import progress

_MEMORY = 8
_SUFFICIENT_DECREASE = 1e-4
_BACKTRACKS = 30
_WINDOW = 5
"""Progress is judged over this many steps, since one step can be cut short by a corner."""


@dataclass(frozen=True)
class Descent:
    """The last point, the objective at the start and after each step, and why the solver stopped."""

    point: Array
    history: list[float]
    stop_reason: str


def descend(
    objective: Callable[[Array], tuple[float, Array]],
    start: Array,
    max_iter: int,
    tol: float,
    label: str | None = None,
) -> Descent:
    """Minimise ``objective``, which gives value and gradient, from the vector ``start``.

    It has converged once a step gains, on average, under ``tol`` of the value. A ``label`` asks for a
    progress bar.
    """
    point = start
    value, gradient = objective(point)
    history = [float(value)]
    memory: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    for _ in progress(range(max_iter), label) if label else range(max_iter):
        if not gradient.any():
            return Descent(point, history, "converged")
        step = _direction(gradient, memory)
        for _ in range(_BACKTRACKS):
            trial = point + step
            new_value, new_gradient = objective(trial)
            if new_value < value + _SUFFICIENT_DECREASE * min(float(gradient @ step), 0.0):
                break
            step *= 0.3
        else:
            return Descent(point, history, "no step lowers the objective")
        change = new_gradient - gradient
        bend = step @ change
        if bend > 1e-10 * np.sqrt((step @ step) * (change @ change)):
            memory.append((step, change, bend))
        point, value, gradient = trial, new_value, new_gradient
        history.append(float(value))
        if len(history) > _WINDOW and history[-1 - _WINDOW] - value <= _WINDOW * tol * abs(value):
            return Descent(point, history, "converged")
    return Descent(point, history, "reached max_iter")


def _direction(gradient: Array, memory: Sequence[tuple[Array, Array, float]]) -> Array:
    """The two-loop recursion; with an empty memory, the steepest direction at unit length."""
    direction = -gradient
    if not memory:
        return direction / np.linalg.norm(direction)
    shares = []
    for step, change, bend in reversed(memory):
        shares.append(step @ direction / bend)
        direction = daxpy(change, direction, a=-shares[-1])
    _, change, bend = memory[-1]
    direction *= bend / (change @ change)
    for (step, change, bend), share in zip(memory, reversed(shares), strict=True):
        direction = daxpy(step, direction, a=share - change @ direction / bend)
    return direction
