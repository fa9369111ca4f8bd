"""``python -m eigenmetric.workflow.runner STAGE --FILE PATH... --settings JSON``: the command of every rule.

It calls ``run`` in the module STAGE of ``stages``, with an option for each file. Started
by Snakemake, it also keeps the books of the run. Started by hand, it needs nothing but its input files and
leaves no receipt, so the next run trusts its output only if that equals what the workflow made.
"""

import argparse
import gc
import json
import os
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, get_origin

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
from eigenmetric.workflow.warm import THREAD_VARIABLES, delegate

LAUNCHER = "EIGENMETRIC_LAUNCHER"
"""The variable with the process id of the Snakemake that started the job."""
_CLEAR_LINE = "\r\x1b[K"


def parse(words: list[str]) -> tuple[argparse.Namespace, Callable[[], list[Path] | None]]:
    """The options that all stages share, and the call of the stage."""
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", type=Path, default=Path(), help="where relative paths start")
    parser.add_argument("--out", type=Path, help="the folder of the run")
    parser.add_argument("--offline", action="store_true", help="never download")
    parser.add_argument("stage", help="a module of stages")
    parser.add_argument("--key", help="the job's key")
    parser.add_argument("--log", type=Path, help="takes what the stage prints")
    parser.add_argument("--settings", type=json.loads, default={}, help="its keyword arguments, as JSON")
    shared, rest = parser.parse_known_args(words)

    def work() -> list[Path] | None:
        # Not at the top, since most commands only hand their job to the warm server.
        from pydantic import TypeAdapter

        stage = _import_stage(shared.stage)
        files = vars(_parser_of(stage, shared.stage).parse_args(rest))
        types = {name: parameter.annotation for name, parameter in signature(stage).parameters.items()}
        settings = {
            name: TypeAdapter(types[name]).validate_python(one) for name, one in shared.settings.items()
        }
        return stage(**files, **settings)

    return shared, work


def main(words: list[str]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Figures go to files. A backend that Jupyter has set may not exist in this environment.
    os.environ.pop("MPLBACKEND", None)
    options, work = parse(words)
    os.chdir(options.directory)
    os.environ["EIGENMETRIC_OFFLINE"] = str(int(options.offline))
    if LAUNCHER in os.environ:
        _end_with_launcher(int(os.environ[LAUNCHER]))
        return _run_with_books(work, State(options.out), options.key, options.log)
    try:
        work()
    except InputError as error:
        print(f"eigenmetric: {error}", file=sys.stderr)
        return 1
    return 0


def _keep_to_granted_slots() -> None:
    """Without a parallel environment, Grid Engine grants one slot, whatever the job's threads."""
    granted = os.environ.get("NSLOTS", "")
    for name in THREAD_VARIABLES:
        if granted.isdecimal() and os.environ.get(name, "").isdecimal():
            os.environ[name] = min(granted, os.environ[name], key=int)


def _import_stage(name: str) -> Callable[..., list[Path] | None]:
    # Imports make many objects and no garbage, so collecting during them is wasted time.
    gc.disable()
    try:
        return import_module(f"eigenmetric.workflow.stages.{name}").run
    finally:
        gc.freeze()
        gc.enable()


def _parser_of(stage: Callable[..., Any], name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(name, description=stage.__doc__, allow_abbrev=False)
    for parameter in signature(stage).parameters.values():
        option, kind = f"--{parameter.name.replace('_', '-')}", parameter.annotation
        if parameter.kind is Parameter.KEYWORD_ONLY:
            continue
        if get_origin(kind) is list:
            parser.add_argument(option, type=Path, nargs="*", default=[])
        elif kind == Path | None:
            parser.add_argument(option, type=Path, nargs="?")
        else:
            parser.add_argument(option, type=kind, required=True)
    return parser


def _run_with_books(work: Callable[[], list[Path] | None], state: State, key: str, log: Path) -> int:
    plan, start = state.read_plan(), time.perf_counter()
    if key not in plan.jobs:
        print(f"The job {key} belongs to a run that a later one has replaced.", file=sys.stderr)
        return 1
    job, outputs = plan.jobs[key], [Path(output) for output in plan.outputs[key]]
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    try:
        state.note_start(job, outputs)
        _log_to(log)
        _work_and_leave_receipt(work, job, outputs, state, plan)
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
    work: Callable[[], list[Path] | None], job: Job, outputs: list[Path], state: State, plan: Plan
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
    state.note_success(job, files, usage)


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
        return f"{error.strerror}: {place}. Mend that, then run the same command again."
    return f"{type(error).__name__}: {error} (the details are in {log.absolute()})"


def _end_with_launcher(pid: int) -> None:
    """After ``kill -9`` of a run, its jobs would otherwise work on, and race those of the next."""
    launcher = next((parent for parent in psutil.Process().parents() if parent.pid == pid), None)

    def watch(process: psutil.Process) -> None:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    if launcher:
        threading.Thread(target=watch, args=(launcher,), daemon=True).start()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _keep_to_granted_slots()
    if (status := delegate(__spec__.name)) is None:
        status = main(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    # All files are closed, and tearing down SciPy and Numba would take a tenth of a short job.
    os._exit(status)
