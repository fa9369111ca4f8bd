"""Parallel work whose result does not depend on the number of threads.

A threaded BLAS sums in an order that changes with its thread count, and is slow on stacks of small
matrices. So BLAS is held to one thread, and its allowance (``OMP_NUM_THREADS``, threadpoolctl) is
spent on Python threads over blocks whose size is fixed by the problem alone.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS before the controller looks for libraries)
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_lock = threading.Lock()
_worker = threading.local()
_held: dict[str, Any] = {"depth": 0}


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _unseen_allowance() -> int:
    """The number of threads allowed to a BLAS that threadpoolctl cannot see, such as Apple's Accelerate."""
    limits = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")]
    return min((int(limit) for limit in limits if limit.isdecimal()), default=0) or os.cpu_count() or 1


@contextmanager
def serial_blas() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it was allowed. Nests; works as a decorator."""
    with _lock:
        if _held["depth"] == 0:
            _held["threads"] = (
                min((lib["num_threads"] for lib in _blas().info()), default=0) or _unseen_allowance()
            )
            _held["limiter"] = _blas().limit(limits=1)
        _held["depth"] += 1
    try:
        yield _held["threads"]
    finally:
        with _lock:
            _held["depth"] -= 1
            if _held["depth"] == 0:
                _held["limiter"].restore_original_limits()


def blocks(n: int, size: int) -> list[slice]:
    """``n`` items as slices of ``size``. The last may be shorter."""
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


def map_blocks(function: Callable[[slice], T], n: int, size: int) -> list[T]:
    """``function`` of each slice of ``size`` items out of ``n``, in order, on the allowed threads."""
    slices = blocks(n, size)

    def work(block: slice) -> T:
        _worker.busy = True
        return function(block)

    with serial_blas() as threads:
        if threads == 1 or len(slices) <= 1 or getattr(_worker, "busy", False):
            return [function(block) for block in slices]
        with ThreadPoolExecutor(min(threads, len(slices))) as pool:
            return list(pool.map(work, slices))


def matrices_per_block(d: int) -> int:
    """How many d × d matrices make a block that stays in the processor's cache.

    Unless they are large, they fill the eight lanes of the widest vector unit.
    """
    fitting = max(1, 100_000 // (d * d))
    return max(8, fitting - fitting % 8) if d <= 256 else fitting
