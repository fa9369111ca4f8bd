"""The last lines of a run on the terminal."""

from eigenmetric.pipeline.explain import pending
from eigenmetric.pipeline.state import State
from eigenmetric.stages.job import Job

_SHOWN = 10


def on_success(jobs: list[Job], state: State) -> str:
    """Where the results are, what they lack, and whether they match the reference."""
    folder, report = state.folder.absolute(), jobs[-1]
    if waiting := pending(jobs, state):
        return f"{len(waiting)} of {len(jobs)} jobs were not asked for, so the report is not up to date."
    gaps = report.settings["gaps"]
    lines = [
        gaps and f"Left out for lack of data: {', '.join(gaps)}.",
        (folder / report.outputs[0]).read_text("utf-8"),
        f"Model: {folder / 'model.npz'}" if any(job.stage == "refit" for job in jobs) else "",
        f"Report: {folder / 'report.html'}",
    ]
    return "\n".join(filter(None, lines))


def on_failure(jobs: list[Job], state: State) -> str:
    """Each cause once, with the jobs that it stopped."""
    waiting, causes = pending(jobs, state), dict[str, list[str]]()
    for label, job in waiting.items():
        if cause := state.failure(job):
            causes.setdefault(cause, []).append(label)
    if not causes:
        ready = [label for label, job in waiting.items() if not waiting.keys() & job.recipe["upstream"]]
        causes["not finished. A signal, a lack of memory or a full disk can end a job without a word."] = (
            ready
        )
    lines = [f"\neigenmetric: {', '.join(labels[:_SHOWN])}: {cause}" for cause, labels in causes.items()]
    lines.append(f"Finished work is kept in {state.folder.absolute()}; the same command does the rest.")
    if (state.folder / "report.html").exists():
        lines.append("The report there is that of an earlier run.")
    return "\n".join(lines)
