"""Spare the jobs on this machine their imports, which take longer than most of them.

Snakemake still starts each job's command, and decides when. That command hands its streams to a fork of
``warm_server.py``, and waits for it. The fork ends if the command does. Without a server, it works alone.
"""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from eigenmetric.workflow.warm_client import ADDRESS, THREAD_VARIABLES

_ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")
"""A process with threads cannot be forked safely. Each job raises the limit for itself."""
_PREFIX = "eigenmetric-warm-"


class Server:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Unless the caller has started one for many runs. The libraries of macOS do not survive a fork."""
        if sys.platform != "linux" or ADDRESS in os.environ:
            return
        # Only this user can enter the folder, and so reach the socket.
        folder = tempfile.mkdtemp(prefix=_PREFIX)
        try:
            self._listen(Path(folder))
        except OSError as error:
            shutil.rmtree(folder)
            print(
                f"Each job will import its own libraries, which is slower: {folder}: {error}", file=sys.stderr
            )

    def _listen(self, folder: Path) -> None:
        address = str(folder / "socket")
        with (folder / "lock").open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
            # The server inherits the lock, and the system frees it however the server ends.
            fcntl.flock(lock, fcntl.LOCK_EX)
            listener.bind(address)
            listener.listen(socket.SOMAXCONN)
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("warm_server.py"), str(listener.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno(), lock.fileno()],
                env=os.environ | _ONE_THREAD,
            )
            os.environ[ADDRESS] = address

    def stop(self) -> None:
        os.environ.pop(ADDRESS, None)
        if self._process:
            self._process.communicate()
            self._process = None


def remove_dead_sockets() -> None:
    """Remove what this user's killed servers left in the temporary folder."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            is_own = not folder.is_symlink() and folder.stat().st_uid == os.getuid()
            if is_own and (folder / "socket").is_socket():
                with (folder / "lock").open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
