"""A process that has imported the libraries, and forks itself for each job that asks. See ``warm.py``.

It imports nothing of this package, so a job reads its code when it starts, as any other process would.
"""

import gc
import json
import os
import runpy
import shutil
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from select import select
from typing import NoReturn

_LIBRARIES = (
    "argparse filelock numba pandas psutil pydantic.fields pydantic.main pydantic.type_adapter scipy.stats "
    "sklearn.model_selection sklearn.pipeline sklearn.svm tqdm"
)


def serve(listener: socket.socket) -> None:
    """Until the standard input closes, which it does even if the run is killed."""
    gc.disable()
    for name in _LIBRARIES.split():
        import_module(name)
    # Numba would do this before it loads its first kernel.
    import_module("numba.core.registry").cpu_target.target_context.refresh()
    # These remember what they look up on their first call.
    import_module("pydantic").TypeAdapter(int)
    import_module("threadpoolctl").threadpool_info()
    gc.freeze()
    while sys.stdin not in select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                listener.close()
                _become_job(client)
        _reap(os.WNOHANG)
    _reap(0)


def _become_job(client: socket.socket) -> NoReturn:
    """Take over the client's streams and surroundings, run its module, and send it the exit status."""
    try:
        for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        request = json.loads(client.makefile("rb").readline())
        os.chdir(request["folder"])
        os.environ.clear()
        os.environ.update(request["environment"])
        sys.argv, sys.path[:], tempfile.tempdir = request["words"], request["path"], None
        import_module("numpy.random").seed()
        if (threads := int(os.environ.get("OMP_NUM_THREADS", 1))) > 1:
            import_module("threadpoolctl").threadpool_limits(threads)
        threading.Thread(target=_end_with, args=(client,), daemon=True).start()
        gc.enable()
        client.sendall(b"+")
        client.sendall(bytes([_status_of(request["module"])]))
    finally:
        os._exit(0)


def _status_of(module: str) -> int:
    try:
        return runpy.run_module(module)["main"](sys.argv[1:])
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    finally:
        with suppress(OSError):
            sys.stdout.flush()


def _end_with(client: socket.socket) -> None:
    with suppress(OSError):
        client.recv(1)
    os._exit(1)


def _reap(options: int) -> None:
    """So that the jobs' processor time counts as that of the run."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    listening = socket.socket(fileno=int(sys.argv[1]))
    try:
        serve(listening)
    finally:
        shutil.rmtree(Path(listening.getsockname()).parent, ignore_errors=True)
        os._exit(0)
