"""One job of a run: all that the planner tells a stage."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

STATE = ".state"
"""The folder, within a run's own, of what only the workflow reads."""
PLAN = f"{STATE}/plan.json"


@dataclass(frozen=True)
class Job:
    """Paths of inputs and outputs are relative to ``folder``, the run's own."""

    stage: str
    """The rule that runs it, and the module of this package whose ``run`` does the work."""
    scope: str
    """The experiment or data set that it belongs to, as a folder; empty for the whole run."""
    name: str
    key: str
    """A digest of ``recipe``. It is part of the first output's name, so a stale file is never asked for."""
    recipe: dict[str, Any]
    """All that the result depends on: ``settings``, and digests of ``code``, ``libraries``, ``files``
    and ``upstream`` jobs."""
    inputs: dict[str, list[str]]
    outputs: list[str]
    context: dict[str, Any] = field(default_factory=dict)
    """What it needs that changes no result, such as the place of a raw file."""
    folder: str = "."

    @property
    def settings(self) -> dict[str, Any]:
        return self.recipe["settings"]

    @property
    def label(self) -> str:
        """What names it across runs, whatever its key."""
        owner = self.scope.rpartition("/")[2]
        return " ".join(filter(None, (self.stage, owner, "" if self.name == owner else self.name)))

    @property
    def output(self) -> Path:
        return self.path(self.outputs[0])

    def path(self, relative: str) -> Path:
        return Path(self.folder) / relative

    def paths(self, role: str) -> list[Path]:
        return [self.path(relative) for relative in self.inputs.get(role, [])]


def load_named(path: str) -> Any:
    """The class or function ``module:name``, where the module lies within the package."""
    module, name = path.removeprefix("eigenmetric.").split(":")
    return getattr(import_module(f"eigenmetric.{module}"), name)
