"""``python -m eigenmetric.workflow.runner STAGE --FILE PATH... --settings JSON``: the command of every rule.

It calls ``run`` in the module STAGE of ``stages``, with an option for each file. Started
by Snakemake, it also keeps the books of the run. Started by hand, it needs nothing but its input files and
leaves no receipt, so the next run trusts its output only if that equals what the workflow made.
"""

import os
import signal
import sys
from contextlib import suppress

from eigenmetric.workflow.warm_client import THREAD_VARIABLES, delegate

LAUNCHER = "EIGENMETRIC_LAUNCHER"
"""The variable with the process id of the Snakemake that started the job."""


def main(words: list[str]) -> int:
    # Not at the top, since most commands only hand their job to the warm server.
    from eigenmetric.errors import InputError
    from eigenmetric.workflow.bookkeeping import end_with_launcher, run_with_books
    from eigenmetric.workflow.cache.state import State
    from eigenmetric.workflow.stage_call import parse

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Figures go to files. A backend that Jupyter has set may not exist in this environment.
    os.environ.pop("MPLBACKEND", None)
    options, work = parse(words)
    os.chdir(options.directory)
    os.environ["EIGENMETRIC_OFFLINE"] = str(int(options.offline))
    if LAUNCHER in os.environ:
        end_with_launcher(int(os.environ[LAUNCHER]))
        return run_with_books(work, State(options.out), options.key, options.log)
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


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _keep_to_granted_slots()
    if (status := delegate(__spec__.name)) is None:
        status = main(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    # All files are closed, and tearing down SciPy and Numba would take a tenth of a short job.
    os._exit(status)
