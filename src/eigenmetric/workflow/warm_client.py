"""Hand a command's work to the warm server. Every job pays for what this imports. See ``warm.py``."""

import json
import os
import socket
import sys

ADDRESS = "EIGENMETRIC_WARM_SERVER"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_KILLED = 137


def delegate(module: str) -> int | None:
    """The exit status of the ``main`` of ``module``, with this process's arguments. None without a server."""
    if (address := os.environ.pop(ADDRESS, None)) is None:
        return None
    request = {
        "module": module,
        "words": sys.argv,
        "path": sys.path,
        "folder": os.getcwd(),  # noqa: PTH109
        "environment": dict(os.environ),
    }
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(address)
            socket.send_fds(server, [b"+"], [0, 1, 2])
            server.sendall(json.dumps(request).encode() + b"\n")
            if not server.recv(1):
                return None
        except OSError:
            return None
        answer = server.recv(1)
        return answer[0] if answer else _KILLED
