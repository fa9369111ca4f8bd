"""What a study needs of this machine's memory, so that one that is too large is refused before any job."""

import resource
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from eigenmetric.errors import InputError
from eigenmetric.workflow.plan.job import Job

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ADDRESSES_OF_THE_LIBRARIES = 500 * 10**6
# As measured on the default methods. A scheduler is asked for more, to be safe: see ``resources.py``.
_BASE_MB, _COPIES_OF_THE_MATRICES, _BYTES_PER_PAIR, _BYTES_PER_PREDICTION = 200, 6, 9, 330


def needed_mb(matrices_mb: float, n_paired: int = 0, n_predictions: int = 0) -> int:
    """The peak of a job that fits on those matrices with all pairs of some, or that gathers predictions."""
    others = _BYTES_PER_PAIR * n_paired**2 + _BYTES_PER_PREDICTION * n_predictions
    return round(_BASE_MB + _COPIES_OF_THE_MATRICES * matrices_mb + others / 1e6)


def available_mb() -> int:
    """The machine's memory, or less if a container or ``ulimit -v`` allows less."""
    limits = [psutil.virtual_memory().total]
    if (addresses := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(addresses - _ADDRESSES_OF_THE_LIBRARIES)
    with suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    return max(min(limits) // 10**6, 1)


def refuse_too_large(jobs: Iterable[Job], factor: float) -> None:
    """Raise if one of these cannot run here. ``factor`` is the user's correction of our estimates."""
    largest = max(jobs, key=lambda job: job.context.get("needed_mb", 0), default=None)
    if largest and (needed := factor * largest.context.get("needed_mb", 0)) > (available := available_mb()):
        raise InputError(
            f"The job “{largest.label}” would need about {needed / 1000:.1f} GB of memory, but only "
            f"{available / 1000:.1f} GB can be had here. Nothing has run. Use fewer samples, channels or "
            "methods, a larger machine, or a cluster (--profile). To try anyway, lower "
            "resources.memory_factor."
        )
