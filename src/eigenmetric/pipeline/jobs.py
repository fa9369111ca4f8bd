"""Give each job its key, and its files their names."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenmetric.pipeline.digests import Digests, digest, library_version
from eigenmetric.stages.job import STATE, Job

OUTPUTS = {
    "ingest": ("{scope}/samples/{name}.{key}.npz",),
    "extract": ("{scope}/regions/{name}.{key}.npz",),
    "read": ("{scope}/own-samples/{name}.{key}.npz",),
    "represent": ("{scope}/matrices/{name}.{key}.npz", "{scope}/overviews/{name}.{key}.npz"),
    "measure": ("{scope}/distances/{name}.{key}.npz",),
    "split": ("{scope}/splits/{name}.{key}.npz",),
    "mine": ("{scope}/triplets/{name}.{key}.npz",),
    "learn": ("{scope}/models/{name}.{key}.npz",),
    "evaluate": ("{scope}/predictions/{name}.{key}.npz",),
    "refit": ("{scope}/choice/{name}.{key}.npz", "model.npz"),
    "summarise": (STATE + "/summarise.{key}.txt", "scores.csv", "claims.csv", "provenance.json"),
    "report": (STATE + "/report.{key}.txt", "report.html"),
}
"""The files of each stage. The first always bears the key, and is written last."""

Source = Job | tuple[Job, int]
"""A job's first output, or the one with this index."""


class JobList:
    """The jobs of a run, each after those that it reads from."""

    def __init__(self, digests: Digests, environment: str | None):
        """``environment`` is the digest of the conda file that stands in for the installed versions."""
        self.digests = digests
        self.jobs: dict[str, Job] = {}
        self._environment = environment
        self._code: dict[tuple[str, ...], tuple[dict[str, str], dict[str, str]]] = {}

    def add(
        self,
        stage: str,
        scope: str,
        name: str,
        settings: dict[str, Any],
        inputs: Mapping[str, Sequence[Source]] | None = None,
        *,
        classes: Iterable[str] = (),
        files: Mapping[str, Path] | None = None,
        context: dict[str, Any] | None = None,
        outputs: Iterable[str] = (),
    ) -> Job:
        """Add a job, unless it is there. ``classes`` are those that it loads by name; ``files``, raw ones."""
        sources = {role: [_indexed(source) for source in own] for role, own in (inputs or {}).items()}
        code, libraries = self._code_of((f"stages.{stage}", *sorted(set(classes))))
        files = files or {}
        recipe = {
            "settings": settings,
            "code": code | (self.digests.resources("reference") if stage == "report" else {}),
            "libraries": libraries,
            "files": {label: self.digests.raw(path) for label, path in files.items()},
            "upstream": {job.label: job.key for own in sources.values() for job, _ in own},
        }
        key = digest([stage, scope, name, recipe])
        job = Job(
            stage,
            scope,
            name,
            key,
            recipe,
            inputs={role: [job.outputs[index] for job, index in own] for role, own in sources.items()},
            outputs=[*(form.format(scope=scope, name=name, key=key) for form in OUTPUTS[stage]), *outputs],
            context={**(context or {}), "files": {label: str(path) for label, path in files.items()}},
        )
        return self.jobs.setdefault(key, job)

    def code_digest(self) -> str:
        """One digest of all the code that the jobs so far run."""
        return digest({path: own for job in self.jobs.values() for path, own in job.recipe["code"].items()})

    def _code_of(self, modules: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        if modules not in self._code:
            code, libraries = self.digests.code(modules)
            versions = {name: self._environment or library_version(name) for name in libraries}
            self._code[modules] = code, versions
        return self._code[modules]


def _indexed(source: Source) -> tuple[Job, int]:
    return source if isinstance(source, tuple) else (source, 0)
