"""The threads, memory and time that a job asks a scheduler for. Each rule says how they grow."""

from math import ceil

from eigenmetric.workflow.config.schema import Resources

# On a cluster the base also holds the two Snakemake processes that wrap a job.
_BASE_MB, _BASE_MINUTES = 1000, 10
_MB_PER_THREAD, _MOST_THREADS = 250, 8
_LEAST_SHARE = 0.1


def threads(input_mb: float) -> int:
    """Small jobs take one thread, since running several side by side wastes less."""
    return min(1 + int(input_mb // _MB_PER_THREAD), _MOST_THREADS)


def memory_mb(work_mb: float, attempt: int, factors: Resources) -> int:
    """Doubles with each attempt, so that a job that was killed for memory gets more."""
    return ceil((_BASE_MB + work_mb) * factors.memory_factor * 2 ** (attempt - 1))


def minutes(work_minutes: float, attempt: int, factors: Resources, n_in_group: int = 1) -> int:
    """Doubles with each attempt too. It allows for the slowest method, a margin that a group shares."""
    share = max(1 / n_in_group, _LEAST_SHARE)
    return ceil((_BASE_MINUTES + work_minutes) * share * factors.time_factor * 2 ** (attempt - 1))
