"""The last lines of a run on the terminal."""

from pathlib import Path

from eigenmetric.notes import listing
from eigenmetric.workflow.cache.digests import files_under
from eigenmetric.workflow.cache.state import State
from eigenmetric.workflow.plan.job import Job

_SHOWN = 10
_SILENT = (
    "not finished, and left no error message. The job may have been killed, or have run out of memory or "
    "disk space."
)
_REFUSED = (
    "not accepted by the scheduler, whose answer is above. Check the account and the queue, and their limits "
    "on memory and time."
)


def on_success(n_jobs: int, n_waiting: int, folder: Path, lines: Path) -> str:
    """What the report's job wrote into ``lines``, and where the results are."""
    if n_waiting:
        return f"{n_waiting} of {n_jobs} jobs are still to run, so the report is not up to date."
    return lines.read_text("utf-8").replace("{out}", str(folder.resolve()))


def set_aside(folder: Path) -> list[str]:
    """The files in a folder of ``set-aside``, those at its top first."""
    files = [file.relative_to(folder) for file in files_under(folder)] if folder.is_dir() else []
    return [str(file) for file in sorted(files, key=lambda file: len(file.parts))]


def on_setting_aside(names: list[str], folder: Path, reason: str) -> str:
    return f"These files were moved to {folder.resolve()}, because {reason}: {listing(names, _SHOWN)}."


def on_failure(waiting: list[Job], state: State, was_only_refused: bool) -> str:
    """Each cause once, with the jobs that it stopped."""
    causes: dict[str, list[str]] = {}
    for job in waiting:
        if cause := state.failure(job):
            causes.setdefault(cause, []).append(job.label)
    if not causes:
        keys = {job.key for job in waiting}
        first = [job.label for job in waiting if keys.isdisjoint(job.upstream)]
        causes[_REFUSED if was_only_refused else _SILENT] = first
    lines = [f"\neigenmetric: {', '.join(labels[:_SHOWN])}: {cause}" for cause, labels in causes.items()]
    lines.append(
        f"Finished work is kept in {state.folder.resolve()}. Run the same command again to continue."
    )
    if any(job.stage == "download" and state.failure(job) for job in waiting):
        lines.append("To continue without the missing data, add --offline or set offline=true.")
    if (state.folder / "report.html").exists():
        lines.append("The report, the tables and any model in that folder come from an earlier run.")
    return "\n".join(lines)
