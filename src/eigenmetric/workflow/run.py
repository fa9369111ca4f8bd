"""What the Snakefile asks of the package: the jobs of this run, and its beginning and end."""

import os
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from tqdm import tqdm

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.datasets.sources import SOURCES
from eigenmetric.errors import InputError, suggest
from eigenmetric.workflow import memory, warm, workarounds
from eigenmetric.workflow.cache.code import installed_libraries
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.explain import explanation
from eigenmetric.workflow.cache.fixed_files import FixedFiles, new_aside, refuse_overlap
from eigenmetric.workflow.cache.state import Plan, State
from eigenmetric.workflow.closing import on_failure, on_setting_aside, on_success, set_aside
from eigenmetric.workflow.clusters.groups import SIDE_BY_SIDE, described, group_of
from eigenmetric.workflow.clusters.schedulers import SCHEDULERS
from eigenmetric.workflow.clusters.submissions import Submissions
from eigenmetric.workflow.config.resolve import anchored, resolve
from eigenmetric.workflow.config.settings_check import with_checked_settings
from eigenmetric.workflow.locations import IN_CHECKOUT, PACKAGE, WORKFLOW
from eigenmetric.workflow.plan.job import Job, with_followers
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.plan import Setbacks, add_jobs
from eigenmetric.workflow.runner import LAUNCHER

LAYERS, SETBACKS = "_layers", "_setbacks"
"""The keys under which the command hands over the user's file and overrides, still unmerged, and what to
leave out."""

ENVIRONMENT = WORKFLOW / "envs" / "eigenmetric.yaml"
_NOT_OF_THIS_RUN = "they do not belong to this run"


@contextmanager
def _plain_errors() -> Iterator[None]:
    """A user's mistake ends the process with its message, and not with Snakemake's traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        raise SystemExit(f"eigenmetric: {error}") from None


class Run:
    """Making one only reads. Nothing is locked or written until ``begin`` finds that jobs will run."""

    has_ended_by_errors = False
    """Whether jobs failed in this process's last run, as opposed to its being interrupted."""
    was_only_refused = False
    """Whether all that failed in that run were submissions that the scheduler did not accept."""

    @_plain_errors()
    def __init__(self, keys: dict[str, Any], workflow: Any):
        Run.has_ended_by_errors = Run.was_only_refused = False
        keys = workarounds.with_typed_values(keys, workflow)
        direct = {key: value for key, value in keys.items() if key not in (LAYERS, SETBACKS)}
        config = resolve([*keys.get(LAYERS, []), anchored(direct, Path())])
        out = config.out.resolve()
        self.folder = workarounds.nameable(out)
        self.factors = config.resources
        self._offline = config.offline
        self._workflow = workflow
        self._by_command = LAYERS in keys
        self._state = State(self.folder)
        self._digests = Digests(self._state.digests)
        self._conda = workarounds.uses_conda(workflow)
        self._rules: Any = None
        self._server = warm.Server()
        self._submissions = Submissions(self._state.cluster, _finding(PACKAGE.parent) if IN_CHECKOUT else "")
        self._aside = new_aside(self.folder)
        self._announced: list[str] = []
        self._were_refused: list[bool] = []
        self._begun = False
        self._working = False
        self._waiting: dict[str, str | None] = {}
        if workarounds.in_cluster_job(workflow):
            self.jobs = self._state.read_plan().jobs
        else:
            config = with_checked_settings(config, resolve([]), self._digests)
            environment = f"conda {self._digests.file(ENVIRONMENT)[:8]}" if self._conda else None
            planned = JobList(self._digests, environment)
            add_jobs(planned, config, Setbacks(**keys.get(SETBACKS, {})))
            self.jobs = planned.jobs
            raw = {Path(path) for job in self.jobs.values() for paths in job.raw.values() for path in paths}
            refuse_overlap(raw, out, self.experiments)
        os.environ[LAUNCHER] = str(os.getpid())

    @property
    def experiments(self) -> list[str]:
        """The names of those that run."""
        return [entry["info"]["name"] for entry in self._last("summarise").settings["experiments"]]

    @property
    def is_benchmark(self) -> bool:
        return self._last("summarise").settings["is_benchmark"]

    @property
    def with_curves(self) -> list[str]:
        """The experiments that have a learning curve."""
        infos = [entry["info"] for entry in self._last("summarise").settings["experiments"]]
        return [info["name"] for info in infos if info["train_sizes"]]

    def use(self, rules: Any) -> None:
        """Take the names of the files from Snakemake's ``rules``."""
        self._rules = rules

    @cached_property
    def runner(self) -> str:
        """The start of every command: this very package, whichever Python and environment a job gets."""
        python = "python" if self._conda else sys.executable
        words = [python, "-P", "-m", "eigenmetric.workflow.runner", f"--out={self.folder}"]
        if self._by_command:
            words.append(f"--directory={Path.cwd()}")
        if self._offline:
            words.append("--offline")
        if not (IN_CHECKOUT or self._conda):
            return shlex.join(words)
        home = PACKAGE.parent if IN_CHECKOUT else self._state.package_home.absolute()
        return _finding(home) + shlex.join(words)

    def targets(self, wildcards: Any) -> list[str]:
        """The outputs of all the jobs."""
        self.begin()
        return [output for job in self.jobs.values() for output in self._outputs(job)]

    @_plain_errors()
    def latest(self, wildcards: Any) -> str:
        """The output whose name is ``{stem}.KEY.npz``, with the key of this config."""
        self.begin()
        stems = {
            os.path.relpath(output, self.folder).removesuffix(f".{key}.npz"): output
            for key, job in self.jobs.items()
            for output in self._outputs(job)
            if output.endswith(f".{key}.npz")
        }
        if wildcards.stem not in stems:
            raise InputError(
                f"No job of this config makes {wildcards.stem}. {suggest(wildcards.stem, stems)}"
            )
        return stems[wildcards.stem]

    def filled(self, pattern: str, job: Job) -> str:
        """A rule's pattern, for one of its jobs."""
        return str(pattern).format(key=job.key, **job.wildcards)

    def rule_that_writes(self, pattern: str) -> str | None:
        """Of the rules that have jobs, the one with this output."""
        return self._rules_by_output.get(str(pattern))

    def group_of(self, job: Job) -> str | None:
        return group_of(job, self.jobs) if workarounds.resource_limit(self._workflow, SIDE_BY_SIDE) else None

    def size_of_group(self, job: Job) -> int:
        """How many jobs are to run in its submission."""
        return max(1, self._group_sizes[self.group_of(job)])

    def may_run(self, job: Job) -> bool:
        """Whether its files are missing or out of date, or the user forces jobs to run."""
        return job.key in self._waiting or workarounds.forces_jobs(self._workflow)

    def sign_of_change(self, job: Job) -> list[str]:
        """A file that this run has just written. Its date counts only if the job must run.

        It is an input at other times too, or ``--summary`` would find the job's inputs changed.
        """
        sign = self._state.holder
        if not sign.exists():
            return []
        return [str(sign) if self._working and job.key in self._waiting else ancient(str(sign))]

    def has(self, path: str) -> bool:
        """Whether a raw file is there, or will be downloaded."""
        return path in self._downloads or Path(path).exists()

    @_plain_errors()
    def begin(self) -> None:
        """Before Snakemake looks at any file: say what a dry run would do, or prepare a real one."""
        if self._begun:
            return
        self._begun = True
        for name in {name for job in self.jobs.values() if (name := self.group_of(job))}:
            workarounds.join_components(self._workflow, name, len(self.jobs))
        purpose = workarounds.purpose(self._workflow)
        if purpose == "look":
            return
        self._working = purpose == "work"
        if self._working:
            self._state.lock()
            self._submissions.await_earlier(_say)
        fixed = self._fixed_files()
        fixed.refuse_foreign(path for paths in self._fixed_outputs.values() for path in paths)
        if self._working:
            fixed.set_aside_edited()
            self._announce_set_aside("they were edited, or there is no record that a run wrote them")
        self._waiting = self._pending()
        if self._working and not workarounds.scheduler_name(self._workflow):
            memory.refuse_too_large((self.jobs[key] for key in self._waiting), self.factors.memory_factor)
        left_out = self._last("summarise").settings["left_out"]
        for name, reason in (left_out["experiments"] | left_out["studies"]).items():
            _say(f"{name} cannot run. {reason}")
        if purpose == "dry run":
            _say(explanation(self.jobs, self._with_forced(), self._state))
            outputs = [output for key in self._waiting for output in self._outputs(self.jobs[key])]
            workarounds.force_files(self._workflow, outputs)
            if workarounds.resource_limit(self._workflow, SIDE_BY_SIDE) is not None:
                workarounds.show_submissions(self._workflow, lambda found: _say(described(found)))
        else:
            self._prepare()

    def start(self) -> None:
        """When jobs are about to run. Local ones get their libraries imported, and a cluster's are noted."""
        if workarounds.runs_jobs_here(self._workflow):
            self._server.start()
        if (scheduler := workarounds.scheduler_name(self._workflow)) in SCHEDULERS:
            note = partial(self._submissions.note, str(scheduler))
            workarounds.follow_submissions(self._workflow, note, self._submissions.forget)
            workarounds.follow_errors(self._workflow, _say, self._were_refused.append)

    def succeed(self) -> None:
        self._announce_set_aside(_NOT_OF_THIS_RUN)
        _say(self._closing(len(self._pending())))
        self._end()

    def fail(self) -> None:
        self._submissions.cancel_living()
        Run.has_ended_by_errors = workarounds.ended_by_errors(self._workflow)
        Run.was_only_refused = set(self._were_refused) == {True}
        with suppress(OSError):
            # Snakemake puts back the earlier outputs of a job that failed, even beside newer files.
            self._fixed_files().set_aside_edited()
        self._announce_set_aside(_NOT_OF_THIS_RUN)
        _say(on_failure([self.jobs[key] for key in self._pending()], self._state, Run.was_only_refused))
        self._end()

    def _prepare(self) -> None:
        state = self._state
        outputs = {key: self._outputs(job) for key, job in self.jobs.items()}
        files = {path for job in self.jobs.values() for path in job.code if path.is_file()}
        code = {str(path): self._digests.file(path) for path in files}
        state.write_plan(Plan(self.jobs, outputs, code, self._libraries, [*self._fixed_outputs], self._aside))
        warm.remove_dead_sockets()
        state.forget_failures()
        if workarounds.scheduler_name(self._workflow):
            self._submissions.offer_command(workarounds.latency(self._workflow))
        self._remove_outdated(outputs)
        self._digests.remember()
        if self._conda and not IN_CHECKOUT:
            link = state.package_home / "eigenmetric"
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
        for name in self._downloads.values():
            _say(f"{name} will be downloaded from {SOURCES[name].address()}\n  Terms: {DATASETS[name].terms}")
        if not self._waiting:
            _say(f"Nothing to be done: all {len(self.jobs)} jobs are up to date.\n{self._closing(0)}")

    def _remove_outdated(self, outputs: dict[str, list[str]]) -> None:
        """Snakemake makes again what is missing. Files without a key stay until their job replaces them."""
        for key, flaw in self._waiting.items():
            for path in [Path(output) for output in outputs[key] if key in Path(output).name]:
                if flaw:
                    path.unlink(missing_ok=True)
                if (link := path.with_name(path.name.replace(key, "latest"))).is_symlink():
                    link.unlink()

    def _end(self) -> None:
        self._server.stop()
        with suppress(OSError):
            self._digests.remember()
        self._state.unlock()

    def _pending(self) -> dict[str, str | None]:
        return self._state.pending(self.jobs.values(), self._digests, self._libraries)

    def _fixed_files(self) -> FixedFiles:
        """As they are now: jobs change the ledger."""
        return FixedFiles(self.folder, self._digests, self._aside)

    def _with_forced(self) -> dict[str, str | None]:
        """The waiting jobs, with those that the user forces and their followers."""
        reasons = self._waiting | {
            key: "it is forced"
            for key, job in self.jobs.items()
            if workarounds.is_forced(self._workflow, getattr(self._rules, job.rule), self._outputs(job))
        }
        return {key: reasons.get(key) for key in with_followers(self.jobs.values(), reasons)}

    def _announce_set_aside(self, reason: str) -> None:
        folder = self.folder / self._aside
        if names := [name for name in set_aside(folder) if name not in self._announced]:
            _say(on_setting_aside(names, folder, reason))
            self._announced += names

    def _closing(self, n_waiting: int) -> str:
        lines = self.filled(self._rules.report.output.closing, self._last("report"))
        return on_success(len(self.jobs), n_waiting, self.folder, Path(lines))

    def _last(self, stage: str) -> Job:
        return next(job for job in reversed(self.jobs.values()) if job.stage == stage)

    def _outputs(self, job: Job) -> list[str]:
        return [self.filled(pattern, job) for pattern in getattr(self._rules, job.rule).output]

    @cached_property
    def _libraries(self) -> dict[str, str]:
        """Those of a conda environment cannot be seen from here. Its file stands for them in every key.

        A dry run into a new folder has nothing to compare them with.
        """
        return {} if self._conda or not self._state.holder.exists() else installed_libraries(self._digests)

    @cached_property
    def _fixed_outputs(self) -> dict[str, list[Path]]:
        """The outputs in the run's folder whose names hold no key, by the key of their job."""
        jobs = [job for job in self.jobs.values() if job.stage != "download"]
        found = {job.key: [Path(one) for one in self._outputs(job) if job.key not in one] for job in jobs}
        return {key: paths for key, paths in found.items() if paths}

    @cached_property
    def _rules_by_output(self) -> dict[str, str]:
        rules = {job.rule for job in self.jobs.values()}
        return {str(pattern): rule for rule in rules for pattern in getattr(self._rules, rule).output}

    @cached_property
    def _group_sizes(self) -> Counter[str | None]:
        return Counter(filter(None, (self.group_of(self.jobs[key]) for key in self._waiting)))

    @cached_property
    def _downloads(self) -> dict[str, str]:
        """The data set of each archive that is to be downloaded."""
        jobs = [job for job in self.jobs.values() if job.stage == "download"]
        return {self._outputs(job)[0]: job.wildcards["dataset"] for job in jobs}


def _finding(home: Path) -> str:
    """The start of a shell command that imports from ``home`` first, and then from where the user does."""
    return f"PYTHONPATH={shlex.quote(str(home))}${{PYTHONPATH:+:$PYTHONPATH}} "


def _say(text: str) -> None:
    """Above the progress bar, if there is one."""
    tqdm.write(text, file=sys.stderr)
