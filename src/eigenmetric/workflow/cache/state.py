"""What a run keeps for itself in its folder: the lock, the plan, and a receipt of each job."""

import glob
import json
import os
import socket
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.storage.atomic import remove_partials, write_text
from eigenmetric.workflow.cache.digests import Digests, digest, hash_file
from eigenmetric.workflow.cache.usage import Usage, UsageChecker
from eigenmetric.workflow.locations import STATE
from eigenmetric.workflow.plan.job import Job, with_followers


@dataclass(frozen=True)
class Plan:
    """The jobs of a real run, for the processes that carry them out."""

    jobs: dict[str, Job]
    outputs: dict[str, list[str]]
    """By key, the files that the job's rule names."""
    code: dict[str, str]
    """The SHA-256 of each file of code, by its path."""
    libraries: dict[str, str]
    """The installed distributions, by the name under which they are imported. Empty under conda."""
    fixed_writers: list[str]
    """The keys of the jobs that write files with fixed names into the folder."""
    aside: str
    """The folder, within the run's own, for what this run sets aside."""


class State:
    """The state of the run in ``folder``."""

    def __init__(self, folder: Path):
        self.folder = folder
        self._plan = folder / STATE / "plan.json"
        self.digests = folder / STATE / "digests.json"
        self.package_home = folder / STATE / "package"
        self.holder = folder / STATE / "holder.txt"
        self.cluster = folder / STATE / "cluster"
        self._lock: Any = None

    def lock(self) -> None:
        """Hold the folder until this process ends. The system frees the lock however it ends."""
        from filelock import FileLock, Timeout

        self.holder.parent.resolve().mkdir(parents=True, exist_ok=True)
        try:
            self._lock = FileLock(self.folder / STATE / "lock", thread_local=False)
            self._lock.acquire(timeout=0)
        except Timeout:
            who = self.holder.read_text() if self.holder.exists() else "another process"
            # Without the system's locks, filelock writes its holder into the file, which outlives a kill.
            marker = Path(self._lock.lock_file).absolute()
            stale = f" This file system has no locks, so if that run has ended, delete {marker}."
            raise InputError(
                f"{self.folder.absolute()} is locked: another run is using it ({who}). "
                "Wait for that run or stop it, or give this one another --out."
                + (stale if marker.exists() and marker.stat().st_size else "")
            ) from None
        except OSError as error:
            raise InputError(
                f"{self.folder.absolute()} cannot be locked: {error.strerror}. Give --out a folder that you "
                "can write to, on a file system with locks."
            ) from None
        write_text(self.holder, _this_process())

    def was_ours(self) -> bool:
        """Whether the last run that began here was this process's."""
        return self.holder.exists() and self.holder.read_text() == _this_process()

    def unlock(self) -> None:
        if self._lock:
            self._lock.release()

    def write_plan(self, plan: Plan) -> None:
        jobs = [vars(job) for job in plan.jobs.values()]
        write_text(self._plan, json.dumps(vars(plan) | {"jobs": jobs}))

    def read_plan(self) -> Plan:
        stored = json.loads(self._plan.read_text("utf-8"))
        return Plan(**stored | {"jobs": {job["key"]: Job(**job) for job in stored["jobs"]}})

    def _flaw(self, job: Job, digests: Digests, checker: UsageChecker) -> str | None:
        """Why the files of this job cannot be trusted, or None if they are as it left them."""
        receipt = _read(self._receipt(job.key))
        if receipt is None:
            return "it has not finished here before"
        for name, known in receipt["files"].items():
            if not (self.folder / name).is_file():
                return f"its file {name} is missing"
            if digests.file(self.folder / name) != known:
                return f"its file {name} is not as it left it"
        if receipt["read"] != self._of_upstream(job):
            return "what it read has been made again since"
        return checker.change(job, Usage(**receipt["used"]))

    def pending(
        self, jobs: Collection[Job], digests: Digests, libraries: dict[str, str]
    ) -> dict[str, str | None]:
        """By key, the jobs whose files are flawed, with the flaw; and those that follow them, with None."""
        checker = UsageChecker(digests, libraries)
        flaws = {job.key: flaw for job in jobs if (flaw := self._flaw(job, digests, checker))}
        return {key: flaws.get(key) for key in with_followers(jobs, flaws)}

    def last_success(self, job: Job) -> dict[str, Any] | None:
        """The ``key`` and ``recipe`` with which a job of this label last finished, and what it took."""
        return _read(self._note(job, "finished"))

    def failure(self, job: Job) -> str | None:
        """Why the last try of this job failed, if it lived to say so."""
        path = self._note(job, "failed")
        return path.read_text("utf-8") if path.exists() else None

    def note_start(self, job: Job, outputs: list[Path]) -> None:
        self._note(job, "failed").unlink(missing_ok=True)
        for output in outputs:
            remove_partials(output)

    def note_failure(self, job: Job, cause: str) -> None:
        with suppress(OSError):
            write_text(self._note(job, "failed"), cause)

    def forget_failures(self) -> None:
        for path in (self.folder / STATE / "failed").glob("*"):
            path.unlink()

    def note_success(self, job: Job, files: list[Path], log: Path, usage: Usage) -> None:
        """The receipt: the digests of these files and of what earlier jobs had written, and the ``usage``."""

        def hashed(paths: list[Path]) -> dict[str, str]:
            return {os.path.relpath(path, self.folder): hash_file(path) for path in paths}

        receipt = {
            "files": hashed(files),
            "logs": hashed([log] if log.is_file() else []),
            "read": self._of_upstream(job),
            "used": vars(usage),
        }
        write_text(self._receipt(job.key), json.dumps(receipt))

    def receipts(self) -> dict[str, dict[str, str]] | None:
        """By the key of each finished job, the digests of its files and its log. None if no run was here."""
        if not (folder := self._receipt("").parent).is_dir():
            return None
        found = {path.stem: _read(path) or {} for path in folder.glob("*.json")}
        return {key: one.get("files", {}) | one.get("logs", {}) for key, one in found.items()}

    def forget(self, key: str) -> None:
        self._receipt(key).unlink(missing_ok=True)

    def planned_keys(self) -> set[str] | None:
        """Those of the last run, if its plan can be read."""
        plan = _read(self._plan)
        return plan and {job["key"] for job in plan["jobs"]}

    def with_upstream(self, keys: Iterable[str]) -> set[str]:
        """These, and those of all finished jobs that they rest on."""
        records = filter(None, map(_read, (self.folder / STATE / "finished").glob("*")))
        upstream = {one["key"]: one["recipe"]["upstream"].values() for one in records}
        found, waiting = set[str](), list(keys)
        while waiting:
            if (key := waiting.pop()) not in found:
                found.add(key)
                waiting += upstream.get(key, [])
        return found

    def retire_predecessor(self, job: Job, files: list[Path], cost: dict[str, float]) -> None:
        """Make this the job of its label, and remove the files that bear the key of an earlier one.

        If that one wrote files under other names, its receipt stays, so that ``clean`` can find them.
        """
        earlier = self.last_success(job)
        record = {"label": job.label, "key": job.key, **cost, "recipe": job.recipe}
        write_text(self._note(job, "finished"), json.dumps(record))
        for file in files:
            before, key, after = file.name.partition(job.key)
            if not key:
                continue
            pattern = glob.escape(before) + "[0-9a-f]" * len(key) + glob.escape(after)
            for path in file.parent.glob(pattern):
                if path.name != file.name:
                    path.unlink(missing_ok=True)
        if earlier and (key := earlier["key"]) != job.key:
            listed = (_read(self._receipt(key)) or {}).get("files", {})
            if not any(key in name and (self.folder / name).exists() for name in listed):
                self.forget(key)

    def _of_upstream(self, job: Job) -> str:
        receipts = [_read(self._receipt(key)) for key in sorted(job.upstream)]
        return digest([receipt and sorted(receipt["files"].values()) for receipt in receipts])

    def _receipt(self, key: str) -> Path:
        return self.folder / STATE / "receipts" / f"{key}.json"

    def _note(self, job: Job, kind: str) -> Path:
        return self.folder / STATE / kind / digest(job.label)


def _read(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_text("utf-8"))
    return None


def _this_process() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"
