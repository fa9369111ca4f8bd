"""Say in plain words which jobs would run, and why."""

from collections.abc import Iterable, Iterator
from typing import Any

from eigenmetric.pipeline.state import State
from eigenmetric.stages.job import Job

_SHOWN = 3
_ABSENT = "nothing"


def pending(jobs: Iterable[Job], state: State) -> dict[str, Job]:
    """By label, the jobs whose files are not all there, and those that read from them."""
    waiting: dict[str, Job] = {}
    for job in jobs:
        if not state.is_made(job) or waiting.keys() & job.recipe["upstream"]:
            waiting[job.label] = job
    return waiting


def explanation(jobs: list[Job], state: State) -> str:
    """A line for each job that would run."""
    waiting = pending(jobs, state)
    if not waiting:
        return f"All {len(jobs)} jobs are up to date, so nothing would run."
    lines = [f"  {label}: {_why(job, state, waiting)}" for label, job in waiting.items()]
    return "\n".join([f"{len(waiting)} of {len(jobs)} jobs would run:", *lines])


def _why(job: Job, state: State, waiting: dict[str, Job]) -> str:
    receipt = state.receipt(job)
    if receipt is None:
        return "it has not finished here before"
    old, new = receipt["recipe"], job.recipe
    # The summary's settings only repeat those of the jobs before it, apart from the config itself.
    before, after = (own["settings"].get("config", own["settings"]) for own in (old, new))
    reasons = [
        _listed("{}", list(_changes(before, after, "the setting "))),
        _listed("the code of {} changed", _differing(old["code"], new["code"], only_shared=True)),
        _listed("{}", [
            f"{name} changed from {old['libraries'][name]} to {new['libraries'][name]}"
            for name in _differing(old["libraries"], new["libraries"], only_shared=True)
        ]),
        _listed("the content of {} changed", _differing(old["files"], new["files"])),
        _listed("it follows {}", [label for label in new["upstream"] if label in waiting]),
    ]  # fmt: skip
    missing = [output for output in job.outputs if not (state.folder / output).exists()]
    fallback = f"its file {missing[0]} is missing" if old == new and missing else "its inputs changed"
    return "; ".join(filter(None, reasons)) or fallback


def _differing(old: dict[str, Any], new: dict[str, Any], only_shared: bool = False) -> list[str]:
    names = old.keys() & new.keys() if only_shared else old.keys() | new.keys()
    return sorted(name for name in names if old.get(name) != new.get(name))


def _changes(old: Any, new: Any, name: str) -> Iterator[str]:
    """Each leaf that differs, named by the keys that a user would know."""
    if (
        isinstance(old, list)
        and isinstance(new, list)
        and len(old) == len(new)
        and old
        and isinstance(old[0], dict)
    ):
        for before, after in zip(old, new, strict=True):
            yield from _changes(before, after, name)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in _differing(old, new):
            inner = name if key in ("settings", "share", "variants", "default") else f"{name}{key}."
            yield from _changes(old.get(key, _ABSENT), new.get(key, _ABSENT), inner)
    elif old != new:
        whole = isinstance(old, dict) or isinstance(new, dict) or len(f"{old}{new}") > 80
        yield f"{name.rstrip('. ')} changed" + ("" if whole else f" from {old} to {new}")


def _listed(frame: str, items: list[str]) -> str:
    more = f" and {len(items) - _SHOWN} more" if len(items) > _SHOWN else ""
    return frame.format(", ".join(items[:_SHOWN]) + more) if items else ""
