"""All that reaches past Snakemake's documented interface, and why.

Some only read a setting of the call. For each that gets round a bug, tests/workflow/test_workarounds.py has
a test, which fails once Snakemake no longer needs it.
"""

import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import yaml

from eigenmetric.workflow.config.yaml_files import parse

Purpose = Literal["work", "dry run", "look"]


def purpose(workflow: Any) -> Purpose:
    """Why Snakemake builds the graph of jobs. Call it from an input function: before that, it is not known.

    The handler ``onstart`` will not do. It runs after Snakemake has decided which files exist, and never for
    a workflow that is used as a module.
    """
    if workflow.executor_plugin is None or not workflow.is_main_process:
        return "look"
    return "dry run" if workflow.dryrun else "work"


def in_cluster_job(workflow: Any) -> bool:
    """Whether this is the Snakemake that wraps one job, and reads the Snakefile once more."""
    return not workflow.is_main_process


def uses_conda(workflow: Any) -> bool:
    return "conda" in {str(method) for method in workflow.deployment_settings.deployment_method}


def runs_jobs_here(workflow: Any) -> bool:
    """Whether they run on this machine, and neither in a conda environment nor in a container."""
    return workflow.local_exec and not workflow.deployment_settings.deployment_method


def scheduler_name(workflow: Any) -> str | None:
    """That of the executor; for the generic one, the last word of its status command. None if local."""
    if workflow.local_exec:
        return None
    status_command = getattr(workflow.executor_settings, "status_cmd", None)
    return status_command.split()[-1] if status_command else workflow.executor_plugin.name


def latency(workflow: Any) -> float:
    """Seconds that a new file may take to show on a shared file system."""
    return workflow.execution_settings.latency_wait


def ended_by_errors(workflow: Any) -> bool:
    """Whether a failed run came to its end, and was not interrupted. The exit status is the same."""
    scheduler = workflow.scheduler
    return bool(scheduler and scheduler.failed and not scheduler.running and not scheduler._user_kill)


def resource_limit(workflow: Any, name: str) -> Any:
    """The value of a resource in ``--resources``, or None."""
    return workflow.global_resources.get(name).value


def join_components(workflow: Any, group: str, most: int) -> None:
    """As ``--group-components`` does, which takes no pattern. The user's own choice stays."""
    if settings := workflow.group_settings:
        settings.group_components = {group: most, **settings.group_components}


def show_submissions(workflow: Any, show: Callable[[list[tuple[str, int, Any]]], None]) -> None:
    """In a dry run, have this called with the name, the number of jobs and the resources of each submission.

    Snakemake itself would add up a group's resources as if it ran here.
    """
    from snakemake.resources import GroupResources

    dag, stats = workflow.dag, workflow.dag.stats

    def of_group(group: Any) -> tuple[str, int, Any]:
        needs = GroupResources.basic_layered(group.toposorted, workflow.global_resources, run_local=False)
        return group.groupid, len(group), needs

    def showing() -> Any:
        dag.stats = stats
        jobs = [job for job in dag.needrun_jobs() if "runtime" in job.resources.keys()]  # noqa: SIM118
        found = dict.fromkeys(dag.get_job_group(job) or job for job in reversed(jobs))
        show(
            [of_group(one) if one.is_group() else (one.name, 1, dict(one.resources.items())) for one in found]
        )
        return stats()

    dag.stats = showing


def follow_submissions(workflow: Any, submitted: Callable[[str], None], ended: Callable[[str], None]) -> None:
    """Have these called with the scheduler's id of each job.

    Snakemake can resume a job in the queue, but not under ``--rerun-incomplete``, and not on Slurm.
    """
    executor = workflow.scheduler._executor

    def precede(name: str, note: Callable[[str], None]) -> None:
        report = getattr(executor, name)

        def noting(job_info: Any, *others: Any, **named: Any) -> None:
            if job_info.external_jobid:
                note(str(job_info.external_jobid))
            report(job_info, *others, **named)

        setattr(executor, name, noting)

    precede("report_job_submission", submitted)
    precede("report_job_success", ended)
    precede("report_job_error", ended)


def follow_errors(workflow: Any, say: Callable[[str], None], failed: Callable[[bool], None]) -> None:
    """Have ``failed`` called for each submission that fails, with whether the scheduler refused it.

    Snakemake drops the executor's message on a group of jobs, which may be all that names the cause.
    """
    executor = workflow.scheduler._executor
    report = executor.report_job_error

    def reporting(job_info: Any, msg: str | None = None, **named: Any) -> None:
        if msg and job_info.job.is_group():
            say(msg.strip())
        failed(not job_info.external_jobid)
        report(job_info, msg, **named)

    executor.report_job_error = reporting


def nameable(out: Path) -> Path:
    """``out`` from the working folder; or a link to it, where Snakemake would misread its name."""
    folder = out.relative_to(Path.cwd()) if out.is_relative_to(Path.cwd()) else out
    if can_be_input(str(folder)):
        return folder
    link = Path(".snakemake", f"out-{zlib.crc32(bytes(out)):08x}")
    if not link.is_symlink():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(out, target_is_directory=True)
    return link


def forces_jobs(workflow: Any) -> bool:
    """Whether ``--forcerun`` or ``--force`` was given. Its effect stops at an ``ancient`` file."""
    return bool(workflow.dag_settings.forcerun or workflow.dag_settings.forcetargets)


def is_forced(workflow: Any, rule: Any, outputs: list[str]) -> bool:
    """Whether the call forces the job of this rule that has these outputs. A module may rename a rule."""
    settings = workflow.dag_settings
    forced = {*map(str, settings.forcerun), *map(str, settings.targets if settings.forcetargets else [])}
    return settings.forceall or not forced.isdisjoint([rule.rule.name, *outputs])


def force_files(workflow: Any, outputs: list[str]) -> None:
    """Have a dry run count these as out of date. A real run deletes them instead."""
    workflow.dag.forcefiles.update(outputs)


def with_typed_values(keys: dict[str, Any], workflow: Any) -> dict[str, Any]:
    """``keys``, with the lists and mappings of ``--config`` read as in a file, and not as mere text."""
    for entry in workflow.config_settings.config_args or []:
        key, _, text = entry.partition("=")
        if key in keys and isinstance(keys[key], dict | list) and text:
            meant = parse(text, f"The value of --config {key}")
            keys = keys | {key: _retyped(keys[key], yaml.load(text, yaml.BaseLoader), meant)}
    return keys


def _retyped(value: Any, as_text: Any, meant: Any) -> Any:
    """``value`` may also hold the keys of a config file, or be the config that a module was given."""
    if value == as_text:
        return meant
    if not (isinstance(value, dict) and isinstance(as_text, dict)):
        return value
    pairs = zip(as_text.items(), meant.values(), strict=False)
    return value | {key: _retyped(value[key], text, one) for (key, text), one in pairs if key in value}


def can_be_input(path: str) -> bool:
    """Snakemake takes ``{name}`` and ``<name>`` in a path for variables, and has no way to escape them."""
    return re.search(r"\{.*\}|<[a-z][a-z0-9_]*>", path) is None


def lift_rate_limit(workflow: Any) -> None:
    """Drop Snakemake's default limit of 100 job starts a second, which these jobs never near.

    Under any limit, each finished job leaves a timer that wakes the scheduler once a second for good. After
    some hundred jobs those take a whole core.
    """
    limit = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
