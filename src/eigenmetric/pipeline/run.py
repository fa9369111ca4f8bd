"""What the Snakefile asks of the package: the jobs of this run, and how to start each."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.pipeline import resources
from eigenmetric.pipeline.closing import on_failure, on_success
from eigenmetric.pipeline.config import anchored, resolve
from eigenmetric.pipeline.digests import Digests
from eigenmetric.pipeline.explain import explanation, pending
from eigenmetric.pipeline.jobs import OUTPUTS, JobList
from eigenmetric.pipeline.locations import IN_CHECKOUT, PACKAGE, WORKFLOW
from eigenmetric.pipeline.plan import add_jobs
from eigenmetric.pipeline.runner import LAUNCHER
from eigenmetric.pipeline.settings_check import check_settings, settings_digest
from eigenmetric.pipeline.state import State, log_of
from eigenmetric.stages.job import STATE, Job
from eigenmetric.storage.atomic import write_text

LAYERS = "_layers"
"""The key under which the command hands over the user's file and overrides, still unmerged."""

ENVIRONMENT = WORKFLOW / "envs" / "eigenmetric.yaml"


def start(config: dict[str, Any], workflow: Any) -> "Run":
    """The run that Snakemake's ``config`` asks for. A user's mistake ends the process with its message."""
    try:
        return Run(config, workflow)
    except (InputError, OSError) as error:
        raise SystemExit(f"eigenmetric: {error}") from None


class Run:
    """The main process plans the jobs and stores the plan. A cluster job only reads it."""

    def __init__(self, keys: dict[str, Any], workflow: Any):
        own = {key: value for key, value in keys.items() if key != LAYERS}
        self._config = resolve([*keys.get(LAYERS, []), anchored(own, Path())])
        out = self._config.out.resolve()
        self._state = State(out.relative_to(Path.cwd()) if out.is_relative_to(Path.cwd()) else out)
        self._conda = "conda" in {str(own) for own in workflow.deployment_settings.deployment_method}
        self._jobs = (
            self._plan(_only_looks(workflow)) if workflow.is_main_process else self._state.read_plan()[0]
        )
        os.environ[LAUNCHER] = str(os.getpid())

    def _plan(self, dry: bool) -> dict[str, Job]:
        config, state = self._config, self._state
        # The check imports scikit-learn, which would double the time of a call with nothing to do.
        checked = state.folder / STATE / "checked" / settings_digest(config)
        if not checked.exists():
            check_settings(config, resolve([]))
        if not dry:
            state.lock()
            write_text(checked, "")
        digests = Digests(state.digests)
        planned = JobList(digests, f"conda {digests.file(ENVIRONMENT)[:8]}" if self._conda else None)
        gaps = add_jobs(planned, config, download=not (config.offline or dry))
        jobs = list(planned.jobs.values())
        for name, reason in gaps.items():
            fetched = " A real run would first try the download." if dry and not config.offline else ""
            _say(f"{name} cannot run. {reason}{fetched}")
        if dry:
            _say(explanation(jobs, state))
            return planned.jobs
        code = {name for job in jobs for name in job.recipe["code"]}
        state.write_plan(jobs, {name: digests.file(PACKAGE / name) for name in code})
        state.forget_failures()
        digests.remember()
        if self._conda and not IN_CHECKOUT:
            link = state.package_home / "eigenmetric"
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
        if not pending(jobs, state):
            _say(on_success(jobs, state))
        return planned.jobs

    def targets(self) -> list[str]:
        return [self._place(output) for job in self._jobs.values() for output in job.outputs]

    def has(self, stage: str) -> bool:
        return any(job.stage == stage for job in self._jobs.values())

    def outputs(self, stage: str) -> list[str]:
        return [self._place(output) for output in self._names(stage)]

    def log(self, stage: str) -> str:
        return self._place(log_of(self._names(stage)[0]))

    def inputs(self, stage: str, role: str | None = None) -> Callable[[Any], list[str]]:
        """The files of one role, or of all. Their dates say nothing, since their names hold their keys."""
        from snakemake.io import ancient

        def files(wildcards: Any) -> list[str]:
            roles = self._job(stage, wildcards).inputs
            names = [name for own, names in roles.items() if role in (None, own) for name in names]
            return [ancient(self._place(name)) for name in names]

        return files

    def threads(self, stage: str) -> Callable[..., int]:
        return lambda wildcards, input: resources.threads(self._job(stage, wildcards), _size(input))

    def memory(self, stage: str) -> Callable[..., int]:
        return self._resource(stage, resources.memory_mb)

    def minutes(self, stage: str) -> Callable[..., int]:
        return self._resource(stage, resources.minutes)

    def command(self, stage: str) -> Callable[[Any], str]:
        """Jobs run this very package, whichever Python and environment they get."""
        python = "python" if self._conda else sys.executable
        line = shlex.join([python, "-P", "-m", "eigenmetric.pipeline.runner", str(self._state.folder)])
        if IN_CHECKOUT or self._conda:
            home = PACKAGE.parent if IN_CHECKOUT else self._state.package_home.absolute()
            line = f"PYTHONPATH={shlex.quote(str(home))}${{PYTHONPATH:+:$PYTHONPATH}} {line}"
        return lambda wildcards: f"{line} {self._job(stage, wildcards).key}"

    def say_success(self) -> None:
        _say(on_success(list(self._jobs.values()), self._state))

    def say_failure(self) -> None:
        _say(on_failure(list(self._jobs.values()), self._state))

    def _resource(self, stage: str, need: Callable[..., int]) -> Callable[..., int]:
        factors = self._config.resources
        return lambda wildcards, input, attempt: need(
            self._job(stage, wildcards), _size(input), attempt, factors
        )

    def _names(self, stage: str) -> Sequence[str]:
        """A stage's outputs: patterns, or the files themselves where the stage has one job at most."""
        single = self._single(stage)
        return single.outputs if single else OUTPUTS[stage]

    def _single(self, stage: str) -> Job | None:
        alone = stage in ("refit", "summarise", "report")
        return next(job for job in self._jobs.values() if job.stage == stage) if alone else None

    def _job(self, stage: str, wildcards: Any) -> Job:
        return self._single(stage) or self._jobs[wildcards.key]

    def _place(self, relative: str) -> str:
        return str(self._state.folder / relative)


def _size(files: Any) -> float:
    """Megabytes of those inputs that exist, which in a dry run need not be all."""
    return sum(path.stat().st_size for path in map(Path, map(str, files)) if path.exists()) / 1e6


def _only_looks(workflow: Any) -> bool:
    """Whether Snakemake was asked for a dry run, a graph or a listing, and so will start no job."""
    looking = ("--lint", "--dag", "--rulegraph", "--filegraph", "--d3dag", "--list", "--summary", "--report")
    return bool(workflow.output_settings.dryrun) or any(own.startswith(looking) for own in sys.argv[1:])


def _say(text: str) -> None:
    print(text, file=sys.stderr)
