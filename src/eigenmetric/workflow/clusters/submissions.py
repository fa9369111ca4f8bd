"""A run's side of the scheduler: the command that its profile calls, and the jobs that are in the queue."""

import os
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.notes import counted, listing
from eigenmetric.storage.atomic import write_text
from eigenmetric.workflow.clusters.schedulers import SCHEDULERS, Scheduler, call

_COMMAND = "EIGENMETRIC_SCHEDULER"
_LONGEST_PAUSE, _MOST_SILENCES = 30, 6


class Submissions:
    def __init__(self, folder: Path, environment: str = "") -> None:
        """``environment`` is what must precede a shell command so that it finds this package."""
        self._environment = environment
        self._folder = folder.absolute()
        self._living = self._folder / "living"

    def offer_command(self, latency: float) -> None:
        """A script that runs ``eigenmetric.workflow.clusters`` of this very package, named in a variable."""
        words = [sys.executable, "-P", "-m", "eigenmetric.workflow.clusters", f"--folder={self._folder}"]
        command = f'{self._environment}exec {shlex.join(words)} --latency={latency} "$@"\n'
        write_text(self._folder / "command.sh", command)
        os.environ[_COMMAND] = str(self._folder / "command.sh")

    def note(self, scheduler: str, job: str) -> None:
        write_text(self._living / job, scheduler)

    def forget(self, job: str) -> None:
        (self._living / job).unlink(missing_ok=True)

    @property
    def may_be_queued(self) -> bool:
        return bool(self._jobs())

    def cancel_living(self) -> None:
        """At Ctrl-C, Snakemake itself misses the jobs that it is just asking after."""
        for job, scheduler in self._jobs().items():
            call([scheduler.cancel, job])

    def await_earlier(self, say: Callable[[str], None]) -> None:
        """Until no job of a run that died is left in the queue. What they finish is then not run again."""
        jobs = self._jobs()
        pause, silences, has_said = 1, 0, False
        while jobs:
            try:
                standings = {job: scheduler.standing(job) for job, scheduler in jobs.items()}
            except InputError as error:
                raise self._cannot_tell(str(error)) from None
            for job, standing in standings.items():
                if standing == "stuck":
                    call([jobs[job].cancel, job])
                if standing in ("stuck", "gone"):
                    del jobs[job]
                    self.forget(job)
            silences = silences + 1 if set(standings.values()) == {"unknown"} else 0
            if silences == _MOST_SILENCES:
                raise self._cannot_tell("The scheduler gives no answer. Try again later.")
            if jobs and not has_said:
                cancel, has_said = next(iter(jobs.values())).cancel, True
                say(
                    f"Waiting for {counted(len(jobs), 'job')} that an earlier run left in the queue: "
                    f"{listing(jobs)}. You can also end them with {cancel}."
                )
            time.sleep(pause if jobs else 0)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _jobs(self) -> dict[str, Scheduler]:
        return {path.name: SCHEDULERS[path.read_text()] for path in sorted(self._living.glob("[!.]*"))}

    def _cannot_tell(self, cause: str) -> InputError:
        return InputError(
            f"An earlier run may have left jobs in the queue. {cause} "
            f"If they have ended, delete {self._living}."
        )
