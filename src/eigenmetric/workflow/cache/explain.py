"""Say in plain words which jobs would run, and why."""

from collections.abc import Iterator
from typing import Any

from eigenmetric.notes import listing
from eigenmetric.workflow.cache.state import State
from eigenmetric.workflow.plan.job import Job

_SHOWN = 3
_ABSENT = "nothing"


def explanation(jobs: dict[str, Job], waiting: dict[str, str | None], state: State) -> str:
    """A line for each job that is ``waiting``, which holds the flaw of those that have one."""
    if not waiting:
        return f"All {len(jobs)} jobs are up to date, so nothing would run."
    lines = [f"{len(waiting)} of {len(jobs)} jobs would run:"]
    for key, flaw in waiting.items():
        follows = [jobs[earlier].label for earlier in jobs[key].upstream if earlier in waiting]
        lines.append(f"  {jobs[key].label}: {_why(jobs[key], state, flaw, follows)}")
    return "\n".join(lines)


def _why(job: Job, state: State, flaw: str | None, follows: list[str]) -> str:
    last = state.last_success(job)
    if last is None:
        return "it has not finished here before"
    old, new = last["recipe"], job.recipe
    # The summary's settings only repeat those of the jobs before it, apart from the config itself.
    before, after = (recipe["settings"].get("config", recipe["settings"]) for recipe in (old, new))
    libraries = [
        f"{name} changed from {old['libraries'][name]} to {new['libraries'][name]}"
        for name in _differing(old["libraries"], new["libraries"], only_shared=True)
    ]
    reasons = [
        _listed("{}", list(_changes(before, after, "the setting "))),
        _listed("the code of {} changed", _differing(old["code"], new["code"], only_shared=True)),
        _listed("{}", libraries),
        _listed("the content of {} changed", _differing(old["files"], new["files"])),
        flaw if old == new and not follows else None,
        _listed("it follows {}", follows),
    ]
    return "; ".join(filter(None, reasons)) or "its inputs changed"


def _differing(old: dict[str, Any], new: dict[str, Any], only_shared: bool = False) -> list[str]:
    names = old.keys() & new.keys() if only_shared else old.keys() | new.keys()
    return sorted(name for name in names if old.get(name) != new.get(name))


def _changes(old: Any, new: Any, name: str) -> Iterator[str]:
    """Each leaf that differs, named by the keys that a user would know."""
    both_lists = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if both_lists and old and isinstance(old[0], dict):
        for before, after in zip(old, new, strict=True):
            yield from _changes(before, after, name)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in _differing(old, new):
            inner = name if key in ("settings", "batch", "steps", "variants", "default") else f"{name}{key}."
            yield from _changes(old.get(key, _ABSENT), new.get(key, _ABSENT), inner)
    elif old != new:
        whole = isinstance(old, dict) or isinstance(new, dict) or len(f"{old}{new}") > 80
        yield f"{name.rstrip('. ')} changed" + ("" if whole else f" from {old} to {new}")


def _listed(frame: str, items: list[str]) -> str:
    return frame.format(listing(items, _SHOWN)) if items else ""
