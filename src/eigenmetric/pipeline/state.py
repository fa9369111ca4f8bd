"""What a run keeps for itself in its folder: the lock, the plan, and a receipt of each job."""

import glob
import json
import os
import socket
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.pipeline.digests import digest
from eigenmetric.stages.job import PLAN, STATE, Job
from eigenmetric.storage.atomic import remove_partials, write_text


class State:
    """The state of the run in ``folder``."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.plan = folder / PLAN
        self.digests = folder / STATE / "digests.json"
        self.package_home = folder / STATE / "package"
        self._lock: Any = None

    def lock(self) -> None:
        """Hold the folder until this process ends. The system frees the lock however it ends."""
        from filelock import FileLock, Timeout

        holder = self.folder / STATE / "holder.txt"
        holder.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._lock = FileLock(self.folder / STATE / "lock", thread_local=False)
            self._lock.acquire(timeout=0)
        except Timeout:
            who = holder.read_text() if holder.exists() else "another process"
            raise InputError(
                f"{self.folder.absolute()} is locked: another run is using it ({who}). "
                "Wait for that run or stop it, or give this one another --out."
            ) from None
        write_text(holder, f"process {os.getpid()} on {socket.gethostname()}")

    def write_plan(self, jobs: list[Job], sources: dict[str, str]) -> None:
        """``sources`` has the SHA-256 of each file of code. Keys are sorted, as they are in a digest."""
        write_text(self.plan, json.dumps({"jobs": list(map(vars, jobs)), "sources": sources}, sort_keys=True))

    def read_plan(self) -> tuple[dict[str, Job], dict[str, str]]:
        plan = json.loads(self.plan.read_text("utf-8"))
        jobs = {job["key"]: replace(Job(**job), folder=str(self.folder)) for job in plan["jobs"]}
        return jobs, plan["sources"]

    def is_made(self, job: Job) -> bool:
        return all((self.folder / output).exists() for output in job.outputs)

    def receipt(self, job: Job) -> dict[str, Any] | None:
        """The ``recipe`` with which a job of this name last finished, and what it took."""
        with suppress(OSError, ValueError):
            return json.loads(self._note(job, "done").read_text("utf-8"))
        return None

    def failure(self, job: Job) -> str | None:
        """Why the last try of this job failed, if it lived to say so."""
        path = self._note(job, "failed")
        return path.read_text("utf-8") if path.exists() else None

    def note_start(self, job: Job) -> None:
        """Files without a key are about to change, so no other key may go on vouching for them."""
        self._note(job, "failed").unlink(missing_ok=True)
        for output in job.outputs:
            remove_partials(self.folder / output)
        if any(job.key not in output for output in job.outputs):
            self._remove_other_keys(job)
        if job.stage == "refit":
            for other in self.folder.glob(f"*/choice/*.{_any_key(job)}.npz"):
                other.unlink()

    def note_failure(self, job: Job, cause: str) -> None:
        with suppress(OSError):
            write_text(self._note(job, "failed"), cause)

    def forget_failures(self) -> None:
        for path in (self.folder / STATE / "failed").glob("*"):
            path.unlink()

    def note_success(self, job: Job, cost: dict[str, float]) -> None:
        write_text(self._note(job, "done"), json.dumps({"label": job.label, **cost, "recipe": job.recipe}))
        # A cluster job can outlive its run, and must not then remove what a later run made.
        if job.key in self.read_plan()[0]:
            self._remove_other_keys(job)

    def _note(self, job: Job, kind: str) -> Path:
        return self.folder / STATE / kind / digest([job.stage, job.scope, job.name])

    def _remove_other_keys(self, job: Job) -> None:
        for name in [*job.outputs, log_of(job.outputs[0])]:
            before, key, after = name.partition(job.key)
            pattern = f"{glob.escape(before)}{_any_key(job)}{after}"
            for path in self.folder.glob(pattern) if key else []:
                if path != self.folder / name:
                    path.unlink(missing_ok=True)


def _any_key(job: Job) -> str:
    """A glob pattern for the key of this job or of any other."""
    return "[0-9a-f]" * len(job.key)


def log_of(output: str) -> str:
    """The log of the job with this first output, or the pattern of logs for such a pattern."""
    folder, _, file = output.rpartition("/")
    scope, _, kind = folder.rpartition("/")
    stem = file.rpartition(".")[0]
    return f"{scope}/logs/{kind}/{stem}.log" if scope else f"logs/{stem}.log"
