"""The threads, memory and time that a job asks a scheduler for, from the size of its input."""

from math import ceil
from typing import NamedTuple

from eigenmetric.pipeline.schema import Resources
from eigenmetric.stages.job import Job

# On a cluster the base also holds the two Snakemake processes that wrap a job.
_BASE_MB, _BASE_MINUTES = 1000, 10
_MB_PER_THREAD, _MOST_THREADS = 250, 8


class _Appetite(NamedTuple):
    memory: float
    """Megabytes for each megabyte of input."""
    minutes: float
    """For each megabyte of input."""
    pair_bytes: int = 0
    """For each pair of samples, where all their distances are held."""
    threaded: bool = True


_APPETITES = {
    "ingest": _Appetite(4, 0.05, threaded=False),
    "read": _Appetite(4, 0.05, threaded=False),
    "extract": _Appetite(2, 0.05, threaded=False),
    "represent": _Appetite(8, 0.1),
    "measure": _Appetite(4, 1.0, 24),
    "split": _Appetite(3, 0.02),
    "mine": _Appetite(6, 0.2),
    "learn": _Appetite(10, 1.0),
    "evaluate": _Appetite(6, 0.5, 12),
    "refit": _Appetite(10, 0.5, 24),
    "summarise": _Appetite(15, 0.1, threaded=False),
    "report": _Appetite(15, 0.2, threaded=False),
}


def threads(job: Job, input_mb: float) -> int:
    """Small jobs take one thread, since running several side by side wastes less."""
    wanted = 1 + int(_megabytes(job, input_mb) // _MB_PER_THREAD)
    return min(wanted, _MOST_THREADS) if _APPETITES[job.stage].threaded else 1


def memory_mb(job: Job, input_mb: float, attempt: int, factors: Resources) -> int:
    """Doubles with each attempt, so that a job that was killed for memory gets more."""
    appetite = _APPETITES[job.stage]
    pairs = appetite.pair_bytes * job.context.get("samples", 0) ** 2 / 1e6
    needed = _BASE_MB + appetite.memory * _megabytes(job, input_mb) + pairs
    return ceil(needed * factors.memory_factor * 2 ** (attempt - 1))


def minutes(job: Job, input_mb: float, attempt: int, factors: Resources) -> int:
    needed = _BASE_MINUTES + _APPETITES[job.stage].minutes * _megabytes(job, input_mb)
    return ceil(needed * factors.time_factor * 2 ** (attempt - 1))


def _megabytes(job: Job, input_mb: float) -> float:
    """Raw files are no inputs of a rule, so the planner has noted their size."""
    return max(input_mb, job.context.get("megabytes", 0))
