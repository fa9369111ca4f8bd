"""Which jobs share a submission to a scheduler."""

from typing import Any

from eigenmetric.notes import counted
from eigenmetric.workflow.plan.job import Job

SIDE_BY_SIDE = "side_by_side"
"""The resource by which a profile says how many jobs a submission runs at once. 0 groups none."""
_OF_THE_METHODS = ("mine", "learn", "evaluate", "examine")


def group_of(job: Job, jobs: dict[str, Job]) -> str | None:
    """That of the data until it is split, and then that of the experiment. Each further batch has its own.

    The jobs that gather what several groups have made are in none.
    """
    if "data" in job.wildcards:
        return f"data-{job.wildcards['data'].rpartition('/')[2]}"
    if job.stage == "split":
        return group_of(jobs[job.upstream[0]], jobs)
    if job.stage not in _OF_THE_METHODS:
        return None
    batch = job.settings.get("batch", {}).get("number", 0)
    return f"methods-{job.wildcards['experiment']}" + (f"-batch-{batch + 1}" if batch else "")


def described(submissions: list[tuple[str, int, Any]]) -> str:
    """Each has its name, its number of jobs, and Snakemake's resources."""
    lines = [
        f"  {name}, {counted(n_jobs, 'job')}: {counted(needs['_cores'], 'thread')}, {needs['mem_mb']} MB, "
        f"{needs['runtime']} min"
        for name, n_jobs, needs in submissions
    ]
    title = f"{counted(len(lines), 'submission')} would be made. Needs can grow once the inputs exist:"
    return "\n".join([title, *sorted(lines)])
