"""The table of schedulers: how each is given a job, and how it says that a job has left its queue."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any, Literal

from eigenmetric.errors import InputError

Standing = Literal["queued", "stuck", "gone", "unknown"]
"""A running or suspended job is queued too. It is unknown where the server gives no answer."""

_PATIENCE = 120
"""Seconds for a scheduler's command to answer."""


@dataclass(frozen=True)
class Request:
    """What one job asks for."""

    script: Path
    log: Path
    threads: int
    resources: dict[str, Any]
    """Snakemake's, with its ``runtime`` in ``seconds`` too. A rule of the user's may lack any."""

    def option(self, flag: str, name: str, form: str = "{}") -> list[str]:
        """The flag with the resource ``name``, or else with what the launcher was given for it, if any."""
        value = self.resources.get(name) or os.environ.get(variable_of(name))
        return [flag, form.format(value)] if value else []

    def words_of(self, name: str) -> list[str]:
        return shlex.split(self.resources.get(name, ""))


@dataclass(frozen=True)
class Scheduler:
    query: list[str]
    """Followed by a job's id."""
    queued: str
    gone: str
    """Patterns in the answer. Exit codes will not do: they differ between versions, and mix up the causes."""
    cancel: str
    stuck: str | None = None
    """That of a job that stays in the queue although it can never start."""
    submission: Callable[[Request], list[str]] | None = None
    """None where a plugin of Snakemake submits."""
    job_id: str = r"^(\d\S*)$"

    def standing(self, job: str) -> Standing:
        try:
            done = call([*self.query, job], _PATIENCE)
        except subprocess.TimeoutExpired:
            return "unknown"
        answer = done.stdout + done.stderr
        if self.stuck and re.search(self.stuck, answer, re.MULTILINE):
            return "stuck"
        if re.search(self.gone, answer, re.MULTILINE) or (done.returncode == 0 and not answer.strip()):
            return "gone"
        return "queued" if re.search(self.queued, answer, re.MULTILINE) else "unknown"


def call(words: list[str], seconds: float | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=seconds)
    except FileNotFoundError:
        raise InputError(
            f"The scheduler's command {words[0]} is not found. Run this on the cluster's login node."
        ) from None


def variable_of(resource: str) -> str:
    return f"EIGENMETRIC_{resource.upper()}"


def _pbs(job: Request) -> list[str]:
    chunk = f"select=1:ncpus={job.threads}"
    return [
        *("qsub", "-V", "-N", "eigenmetric", "-S", "/bin/sh", "-r", "n", "-j", "oe", "-o", str(job.log)),
        *(job.option("-l", "mem_mb", f"{chunk}:mem={{}}mb") or ["-l", chunk]),
        *job.option("-l", "seconds", "walltime={}"),
        *job.words_of("pbs_options"),
        str(job.script),
    ]


def _grid_engine(job: Request) -> list[str]:
    environment = job.option("-pe", "sge_pe") if job.threads > 1 else []
    if environment and "mem_mb" in job.resources:
        # Where mem_free is consumable, it counts for each slot.
        job = replace(job, resources=job.resources | {"mem_mb": ceil(job.resources["mem_mb"] / job.threads)})
    return [
        *("qsub", "-terse", "-V", "-N", "eigenmetric", "-S", "/bin/sh", "-j", "y", "-o", str(job.log)),
        # Every installation has mem_free. Its h_vmem would count the memory that libraries only reserve.
        *job.option("-l", "mem_mb", "mem_free={}M"),
        *job.option("-l", "seconds", "h_rt={}"),
        *job.option("-P", "sge_project"),
        *job.option("-q", "sge_queue"),
        *([*environment, str(job.threads)] if environment else []),
        *job.words_of("sge_options"),
        str(job.script),
    ]


def _lsf(job: Request) -> list[str]:
    return [
        *("bsub", "-J", "eigenmetric", "-o", str(job.log), "-n", str(job.threads)),
        *job.option("-W", "runtime"),
        *(job.option("-R", "mem_mb", "span[hosts=1] rusage[mem={}MB]") or ["-R", "span[hosts=1]"]),
        *job.option("-P", "lsf_project"),
        *job.option("-q", "lsf_queue"),
        *job.words_of("lsf_extra"),
        shlex.join(["/bin/sh", str(job.script)]),
    ]


SCHEDULERS = {
    "slurm": Scheduler(
        ["squeue", "--noheader", "--format=%T", "--jobs"],
        queued=r"^[A-Z_]+$",
        gone=r"Invalid job id|^(COMPLETED|CANCELLED|\w*FAIL|TIMEOUT|DEADLINE|PREEMPTED|OUT_OF_MEMORY)",
        cancel="scancel",
    ),
    # Without -x, which a server with no job history refuses.
    "pbs": Scheduler(
        ["qstat", "-f"],
        queued=r"job_state = \w",
        gone=r"Unknown Job Id|Job has finished|job_state = [FC]$",
        cancel="qdel",
        submission=_pbs,
    ),
    "sge": Scheduler(
        ["qstat", "-j"],
        queued=r"^job_number:",
        gone=r"jobs do not exist",
        stuck=r"^error reason",
        cancel="qdel",
        submission=_grid_engine,
    ),
    "lsf": Scheduler(
        ["bjobs", "-noheader", "-o", "stat"],
        queued=r"^(PEND|PROV|RUN|WAIT|[PUS]SUSP|UNKWN)\b",
        gone=r"> is not found|^(DONE|EXIT|ZOMBI)\b",
        cancel="bkill",
        submission=_lsf,
        job_id=r"Job <(\d+)>",
    ),
}
