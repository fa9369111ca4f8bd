"""The functions with which a rule asks the plan about each of its jobs."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.io import ancient

from eigenmetric.errors import InputError
from eigenmetric.workflow import resources, workarounds
from eigenmetric.workflow.plan.job import Job

if TYPE_CHECKING:
    from eigenmetric.workflow.run import Run

_USUAL_SHARE = 0.5
"""Of the raw data's size, about so much is left in a later job's input."""


class Stage:
    """The jobs of one rule. Each method gives a function of the wildcards, for Snakemake to call."""

    def __init__(self, run: "Run", name: str) -> None:
        self._run = run
        self.jobs = [job for job in run.jobs.values() if job.rule == name]

    @property
    def only(self) -> Job:
        """The job of a rule that has one. Such a rule names files without a key, so has no wildcards."""
        (job,) = self.jobs
        return job

    def reads(self, *outputs: str) -> Callable[[Any], list[str]]:
        """An input: these outputs of other rules, from each of their jobs that ours follows.

        Its name holds its key, so its date says nothing, and it is ``ancient`` unless it may be made again.
        """

        def files(wildcards: Any) -> list[str]:
            self._run.begin()
            patterns = {self._run.rule_that_writes(output): output for output in outputs}
            earlier = [self._run.jobs[key] for key in self._job(wildcards).upstream]
            paths = {
                self._run.filled(patterns[job.rule], job): job for job in earlier if job.rule in patterns
            }
            return [path if self._run.may_run(job) else ancient(path) for path, job in paths.items()]

        return files

    def outdated(self, wildcards: Any) -> list[str]:
        """An input for a rule whose outputs have fixed names: a new file whenever those are out of date.

        Without it, Snakemake would take any ``scores.csv`` that it is asked for as done.
        """
        self._run.begin()
        return self._run.sign_of_change(self._job(wildcards))

    def raw(self, name: str) -> Callable[[Any], list[str]]:
        """An input that no stage makes. It is ``ancient`` because its content is part of the key."""

        def files(wildcards: Any) -> list[str]:
            self._run.begin()
            paths = self._job(wildcards).raw.get(name, [])
            return [ancient(path) for path in paths if workarounds.can_be_input(path) and self._run.has(path)]

        return files

    def command(self, wildcards: Any, input: Any, output: Any) -> str:
        """A param: the call of the stage, with the job's settings and an option for each named file.

        Snakemake does not compare a param whose function takes ``input`` with that of the last run. That
        suits us: the key holds the settings, and moving a folder changes no result.
        """
        job = self._job(wildcards)
        settings = json.dumps(job.settings, sort_keys=True, separators=(",", ":"))
        words = [job.stage, "--key", job.key, "--settings", settings]
        for name, files in (*input.items(), *output.items()):
            # The plan also has the raw files that Snakemake cannot take as inputs.
            paths = job.raw.get(name, [files] if isinstance(files, str) else files)
            words += [f"--{name.replace('_', '-')}", *map(str, paths)] if paths else []
        return f"{self._run.runner} {shlex.join(words)}"

    def context(self, name: str) -> Callable[[Any, Any], str]:
        """A param that changes no result. It takes ``input`` for the same reason."""
        return lambda wildcards, input: self._job(wildcards).context[name]

    def group(self, wildcards: Any) -> str | None:
        """The name of the submission that the job shares with others, if the profile asks for that."""
        return self._run.group_of(self._job(wildcards))

    def threads(self, wildcards: Any, input: Any) -> int:
        return resources.threads(self._megabytes(wildcards, _held_at_once(input)))

    def memory(
        self, times_input: float, bytes_per_pair: int = 0, streamed: bool = False
    ) -> Callable[..., int]:
        """Megabytes: a multiple of the input's size, and some for each pair of samples.

        If the input is ``streamed``, only what the planner expects to be held counts.
        """

        def needed(wildcards: Any, input: Any, attempt: int) -> int:
            pairs = self._job(wildcards).context.get("paired_samples", 0) ** 2
            held = [] if streamed else _held_at_once(input)
            size = self._megabytes(wildcards, held) or _USUAL_SHARE * self._expected_megabytes(
                self._job(wildcards)
            )
            work = times_input * size + bytes_per_pair * pairs / 1e6
            work = max(work, self._job(wildcards).context.get("needed_mb", 0))
            return resources.memory_mb(work, attempt, self._run.factors)

        return needed

    def minutes(self, per_megabyte: float) -> Callable[..., int]:
        """Snakemake adds up those of a group."""

        def needed(wildcards: Any, input: Any, attempt: int) -> int:
            work, n_jobs = (
                per_megabyte * self._megabytes(wildcards, input),
                self._run.size_of_group(self._job(wildcards)),
            )
            return resources.minutes(work, attempt, self._run.factors, n_jobs)

        return needed

    def _megabytes(self, wildcards: Any, input: Any) -> float:
        """Of the inputs that exist, unless the planner knows that they unpack to more."""
        size = sum(path.stat().st_size for path in map(Path, map(str, input)) if path.exists()) / 1e6
        return max(size, self._job(wildcards).context.get("megabytes", 0))

    def _expected_megabytes(self, job: Job) -> float:
        """For a job whose submission is still to make its input: the size of the data before it."""
        earlier = [self._expected_megabytes(self._run.jobs[key]) for key in job.upstream[:1]]
        return job.context.get("megabytes") or sum(earlier)

    def _job(self, wildcards: Any) -> Job:
        named = dict(wildcards.items())
        if "key" in named:
            found = self._run.jobs.get(named["key"])
        else:
            found = next((job for job in self.jobs if named.items() <= job.wildcards.items()), None)
        if found is None:
            raise InputError(f"No job of this config has the wildcards {named}.")
        return found


def _held_at_once(input: Any) -> list[str]:
    """A job reads one representation at a time, and all of them take about the same room."""
    waiting = input.matrices[1:] if isinstance(getattr(input, "matrices", None), list) else []
    return [path for path in input if path not in waiting]
