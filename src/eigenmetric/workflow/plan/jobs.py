"""Give each job its key."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from eigenmetric.workflow.cache.code import Code, CodeFinder, library_version
from eigenmetric.workflow.cache.digests import Digests, digest
from eigenmetric.workflow.locations import PACKAGE
from eigenmetric.workflow.plan.job import Job


class JobList:
    """The jobs of a run, each after those that it reads from."""

    def __init__(self, digests: Digests, environment: str | None):
        """``environment`` is the digest of the conda file that stands in for the installed versions."""
        self.digests = digests
        self.finder = CodeFinder(digests)
        self.jobs: dict[str, Job] = {}
        self._environment = environment
        self._code: dict[Any, Code] = {}

    def add(
        self,
        stage: str,
        wildcards: dict[str, str],
        settings: dict[str, Any],
        upstream: Sequence[Job] = (),
        *,
        label: str,
        classes: Iterable[str] = (),
        code_files: Sequence[Path] = (),
        raw: Mapping[str, Mapping[str, Path]] = {},
        stand_ins: Mapping[str, str] = {},
        context: dict[str, Any] | None = None,
    ) -> Job:
        """Add a job, unless it is there.

        ``classes`` are those that it loads by name, and ``code_files`` the user's files among them. ``raw``
        has its raw files by input and name; ``stand_ins`` replace the digests of some.
        """
        modules = (f"eigenmetric.workflow.stages.{stage}", *sorted(set(classes)))
        asked = modules, tuple(code_files)
        if asked not in self._code:
            self._code[asked] = self.finder.of(*asked)
        code = self._code[asked]
        files = {name: path for of_input in raw.values() for name, path in of_input.items()}
        watched = {name: path for name, path in files.items() if name not in stand_ins}
        recipe = {
            "settings": to_jsonable_python(settings),
            "code": code.digests,
            "libraries": {name: self._environment or library_version(name) for name in code.libraries},
            "files": {name: self.digests.raw(path) for name, path in watched.items()} | dict(stand_ins),
            "upstream": {job.label: job.key for job in upstream},
        }
        paths = {role: [str(path) for path in of_input.values()] for role, of_input in raw.items()}
        job = Job(
            stage,
            label=f"{stage} {label}".strip(),
            key=digest([stage, wildcards, recipe, *filter(None, [(context or {}).get("rule")])]),
            wildcards=wildcards,
            recipe=recipe,
            upstream=list(dict.fromkeys(job.key for job in upstream)),
            raw=paths | {"code": [str(file) for file in code_files]},
            watched={name: str(path) for name, path in watched.items()},
            code_paths={name: path for name, path in code.paths.items() if path != str(PACKAGE / name)},
            context=context or {},
        )
        return self.jobs.setdefault(job.key, job)

    @contextmanager
    def all_or_none(self) -> Iterator[None]:
        """If the block fails, the jobs that it added are taken back."""
        before = dict(self.jobs)
        try:
            yield
        except Exception:
            self.jobs = before
            raise

    def code_digest(self) -> str:
        """One digest of all the code that the jobs so far run."""
        return digest(
            sorted({digest(job.recipe["code"]) for job in self.jobs.values() if job.stage != "download"})
        )
