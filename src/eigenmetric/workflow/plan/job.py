"""One job of a run, as the planner describes it. Its files are named by the workflow's rules."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eigenmetric.workflow.locations import PACKAGE


@dataclass(frozen=True)
class Job:
    stage: str
    """The module of ``eigenmetric.workflow.stages`` that does the work."""
    label: str
    """What names it across runs, whatever its key."""
    key: str
    """A digest of ``recipe``. It is part of an output's name, so a stale file is never asked for."""
    wildcards: dict[str, str]
    """What fills its rule's patterns, besides the key."""
    recipe: dict[str, Any]
    """All that the result depends on: ``settings``, and digests of ``code``, ``libraries``, raw ``files``
    and ``upstream`` jobs."""
    upstream: list[str]
    """The keys of the jobs that it reads from, in the order in which it takes their files."""
    raw: dict[str, list[str]] = field(default_factory=dict)
    """The paths of the raw files, by the name of the rule's input."""
    watched: dict[str, str] = field(default_factory=dict)
    """The paths of the raw files by their names in ``recipe``, so that a change during the job is noticed."""
    code_paths: dict[str, str] = field(default_factory=dict)
    """The same for the code that lies outside the package."""
    context: dict[str, Any] = field(default_factory=dict)
    """What changes no result: what its needs follow from, such as ``megabytes``; the ``source``
    that an error names; and the part of the run that can be left out if it fails (``spare``)."""

    @property
    def settings(self) -> dict[str, Any]:
        return self.recipe["settings"]

    @property
    def rule(self) -> str:
        """The name of its rule, which is that of its stage unless it has one to itself."""
        return self.context.get("rule", self.stage)

    @property
    def code(self) -> dict[Path, str]:
        """The digest of each file of code, by its path."""
        return {PACKAGE / self.code_paths.get(name, name): one for name, one in self.recipe["code"].items()}


def with_followers(jobs: Iterable[Job], keys: Iterable[str]) -> list[str]:
    """These keys, and those of all jobs that rest on them, in the order of ``jobs``."""
    reached, ordered = set(keys), []
    for job in jobs:
        if job.key in reached or not reached.isdisjoint(job.upstream):
            reached.add(job.key)
            ordered.append(job.key)
    return ordered
