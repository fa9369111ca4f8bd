"""What surrounds the work of a job that Snakemake started: its log, its receipt, and its end with the run."""

import os
import resource
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from eigenmetric.errors import InputError
from eigenmetric.storage.atomic import BEFORE_REPLACING
from eigenmetric.workflow.cache.code import still_gives
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.fixed_files import FixedFiles
from eigenmetric.workflow.cache.state import Plan, State
from eigenmetric.workflow.cache.usage import UsageRecorder
from eigenmetric.workflow.locations import STATE
from eigenmetric.workflow.plan.job import Job, with_followers

_CLEAR_LINE = "\r\x1b[K"


def run_with_books(work: Callable[[], list[Path] | None], state: State, key: str, log: Path) -> int:
    plan, start = state.read_plan(), time.perf_counter()
    if key not in plan.jobs:
        print(f"The job {key} belongs to a run that a later one has replaced.", file=sys.stderr)
        return 1
    job, outputs = plan.jobs[key], [Path(output) for output in plan.outputs[key]]
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    try:
        state.note_start(job, outputs)
        _log_to(log)
        _work_and_leave_receipt(work, job, outputs, log, state, plan)
        # A cluster job can outlive its run, and must not then remove what a later run made.
        if key in state.read_plan().jobs:
            state.retire_predecessor(job, [*outputs, log], _cost(start))
    except Exception as error:
        for output in outputs:
            if key in output.name:
                output.unlink(missing_ok=True)
        cause = _cause(error, outputs[0], log)
        state.note_failure(job, cause)
        print(f"{_CLEAR_LINE if terminal.isatty() else ''}Failed: {job.label}", file=terminal)
        if state.failure(job) is None:
            print(cause, file=terminal)
        with suppress(OSError):
            traceback.print_exc()
        return 1
    # A terminal has its progress bar. A log keeps a line for each job.
    if not terminal.isatty():
        with suppress(OSError):
            print(f"Done: {job.label} ({time.perf_counter() - start:.0f} s)", file=terminal)
    return 0


def _work_and_leave_receipt(
    work: Callable[[], list[Path] | None], job: Job, outputs: list[Path], log: Path, state: State, plan: Plan
) -> None:
    digests, folder = Digests(state.digests), Path.cwd()
    fixed = FixedFiles(state.folder, digests, plan.aside) if job.key in plan.fixed_writers else None
    if fixed:
        still_valid = plan.jobs.keys() - with_followers(plan.jobs.values(), [job.key])
        BEFORE_REPLACING.set(partial(fixed.make_way, job.key, still_valid))
    recorder = UsageRecorder()
    files = [*outputs, *(work() or [])]
    # A user's code may have left the folder from which the paths count.
    os.chdir(folder)
    BEFORE_REPLACING.set(lambda partials: None)
    inputs = [Path(path) for key in job.upstream for path in plan.outputs[key]]
    usage = recorder.usage(job, [*files, *inputs, state.folder / STATE], digests, plan.libraries)
    _check_unchanged(job, digests, plan)
    if fixed and job.key == plan.fixed_writers[-1]:
        fixed.drop_replaced()
    sys.stdout.flush()
    state.note_success(job, files, log, usage)


def _log_to(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)


def _check_unchanged(job: Job, digests: Digests, plan: Plan) -> None:
    """A file that changed after the plan was made would leave a result under the wrong key."""
    changed = [
        path for name, path in job.watched.items() if digests.raw(Path(path)) != job.recipe["files"][name]
    ]
    for path, planned in job.code.items():
        same_bytes = path.is_file() and digests.file(path) == plan.code.get(str(path))
        if not same_bytes and not still_gives(path, planned):
            changed.append(str(path))
    if changed:
        raise InputError(f"{changed[0]} changed while the run was going. Run the same command again.")


def _cost(start: float) -> dict[str, float]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time(), "peak_mb": peak}


def _cause(error: Exception, output: Path, log: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = error.filename or output.absolute()
        return f"{error.strerror}: {place}. Fix that, then run the same command again."
    return f"{type(error).__name__}: {error} (the details are in {log.absolute()})"


def end_with_launcher(pid: int) -> None:
    """After ``kill -9`` of a run, its jobs would otherwise work on, and race those of the next."""
    launcher = next((parent for parent in psutil.Process().parents() if parent.pid == pid), None)

    def watch(process: psutil.Process) -> None:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    if launcher:
        threading.Thread(target=watch, args=(launcher,), daemon=True).start()
