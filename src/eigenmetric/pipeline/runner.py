"""``python -m eigenmetric.pipeline.runner FOLDER KEY``: run one job of the plan in that folder."""

import gc
import os
import resource
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from eigenmetric.errors import InputError
from eigenmetric.pipeline.digests import Digests
from eigenmetric.pipeline.locations import PACKAGE
from eigenmetric.pipeline.state import State, log_of
from eigenmetric.stages.job import Job, load_named

LAUNCHER = "EIGENMETRIC_LAUNCHER"
"""The variable with the process id of the Snakemake that started the job."""


def main(folder: str, key: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _end_with_launcher()
    state = State(Path(folder))
    jobs, sources = state.read_plan()
    if key not in jobs:
        print(f"The job {key} belongs to a run that a later one has replaced.", file=sys.stderr)
        return 1
    job, start = jobs[key], time.perf_counter()
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    try:
        state.note_start(job)
        _log_to(job.path(log_of(job.outputs[0])))
        _work(job)
        _check_unchanged(job, state, sources)
        state.note_success(job, _cost(start))
    except Exception as error:
        for output in job.outputs:
            job.path(output).unlink(missing_ok=True)
        cause = _cause(error, job)
        state.note_failure(job, cause)
        print(f"Failed: {job.label}", file=terminal)
        if state.failure(job) is None:
            print(cause, file=terminal)
        with suppress(OSError):
            traceback.print_exc()
        return 1
    with suppress(OSError):
        print(f"Done: {job.label} ({time.perf_counter() - start:.0f} s)", file=terminal)
    return 0


def _work(job: Job) -> None:
    # Imports make many objects and no garbage, so collecting during them is wasted time.
    gc.disable()
    stage = load_named(f"stages.{job.stage}:run")
    gc.freeze()
    gc.enable()
    if job.stage in ("ingest", "summarise", "report"):
        stage(job)
        return
    from eigenmetric.geometry.parallel import serial_blas

    with serial_blas():
        stage(job)


def _log_to(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)


def _check_unchanged(job: Job, state: State, sources: dict[str, str]) -> None:
    """A file that changed after the plan was made would leave a result under the wrong key."""
    digests = Digests(state.digests)
    changed = [
        path
        for label, path in job.context["files"].items()
        if digests.raw(Path(path)) != job.recipe["files"][label]
    ]
    changed += [
        str(PACKAGE / name)
        for name, planned in job.recipe["code"].items()
        if digests.file(PACKAGE / name) != sources[name] and digests.source(name) != planned
    ]
    if changed:
        raise InputError(f"{changed[0]} changed while the run was going. Run the same command again.")


def _cost(start: float) -> dict[str, float]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time(), "peak_mb": peak}


def _cause(error: Exception, job: Job) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = error.filename or job.output.absolute()
        return f"{error.strerror}: {place}. Mend that, then run the same command again."
    log = job.path(log_of(job.outputs[0])).absolute()
    return f"{type(error).__name__}: {error} (the details are in {log})"


def _end_with_launcher() -> None:
    """After ``kill -9`` of a run, its jobs would otherwise work on, and race those of the next."""
    pid = int(os.environ.get(LAUNCHER, 0))
    launcher = next((parent for parent in psutil.Process().parents() if parent.pid == pid), None)

    def watch(process: psutil.Process) -> None:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    if launcher:
        threading.Thread(target=watch, args=(launcher,), daemon=True).start()


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    # All files are closed, and tearing down SciPy and Numba would take a tenth of a short job.
    os._exit(status)
