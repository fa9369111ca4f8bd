"""Jobs as forks of a process that has imported the libraries."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from eigenmetric.workflow import warm, warm_client

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs"),
]

JOB = """
import json, os, sys, time
from eigenmetric.workflow.warm_client import delegate

def main(words):
    was_warm = "sklearn" in sys.modules
    import numpy, threadpoolctl
    threads = {one["num_threads"] for one in threadpoolctl.threadpool_info()}
    found = [os.getpid(), was_warm, os.getcwd(), max(threads), numpy.random.random(), VERSION]
    print(json.dumps(found), flush=True)
    time.sleep(600 * (words == ["wait"]))
    return int(words[0])

VERSION = 1
if __name__ == "__main__":
    status = delegate("job")
    sys.exit(main(sys.argv[1:]) if status is None else status)
"""


@pytest.fixture(scope="module")
def server():
    server = warm.Server()
    server.start()
    address = Path(os.environ[warm_client.ADDRESS])
    yield
    server.stop()
    assert not address.parent.exists()


@pytest.fixture
def start(server, tmp_path):
    (tmp_path / "job.py").write_text(JOB)

    def start(word, **variables):
        environment = os.environ | {"OMP_NUM_THREADS": "1"} | variables
        process = subprocess.Popen(
            [sys.executable, "-B", "-m", "job", word], cwd=tmp_path, env=environment, stdout=subprocess.PIPE
        )
        return process, json.loads(process.stdout.readline())

    return start


def test_a_job_keeps_its_folder_threads_status_and_own_random_numbers_and_reads_new_code(start, tmp_path):
    first, (pid, was_warm, folder, threads, drawn, version) = start("3")
    assert (first.wait(), was_warm, folder, threads, version) == (3, True, str(tmp_path), 1, 1)
    assert pid != first.pid
    (tmp_path / "job.py").write_text(JOB.replace("VERSION = 1", "VERSION = 2"))
    second, found = start("0", OMP_NUM_THREADS="2")
    assert (second.wait(), found[3], found[5]) == (0, 2, 2) and found[4] != drawn


def test_the_command_and_its_fork_end_together(start):
    command, (pid, *_) = start("wait")
    psutil.Process(pid).kill()
    assert command.wait(60) == 137
    command, _ = start("wait")
    command.kill()
    # The fork shares the command's output, which closes only once both have ended.
    assert command.communicate(timeout=60)[0] == b""


def test_without_its_server_a_job_works_alone(start, tmp_path):
    command, (pid, was_warm, *_) = start("0", **{warm_client.ADDRESS: str(tmp_path / "gone")})
    assert (command.wait(), pid, was_warm) == (0, command.pid, False)


def test_a_run_uses_the_server_of_its_caller(server):
    address, before = os.environ[warm_client.ADDRESS], psutil.Process().children()
    warm.Server().start()
    assert (os.environ[warm_client.ADDRESS], psutil.Process().children()) == (address, before)


def test_the_socket_of_a_killed_server_is_removed_and_no_other(monkeypatch):
    # A socket's path must be short, which that of ``tmp_path`` is not.
    with tempfile.TemporaryDirectory() as temporary:
        monkeypatch.setattr(tempfile, "tempdir", temporary)
        monkeypatch.setattr(os, "environ", os.environ.copy())
        living, killed, folders = warm.Server(), warm.Server(), []
        for one in living, killed:
            os.environ.pop(warm_client.ADDRESS, None)
            one.start()
            folders.append(Path(os.environ[warm_client.ADDRESS]).parent)
        killed._process.kill()
        killed.stop()
        with monkeypatch.context() as as_another_user:
            as_another_user.setattr(os, "getuid", lambda: folders[1].stat().st_uid + 1)
            warm.remove_dead_sockets()
        assert set(Path(temporary).iterdir()) == set(folders)
        warm.remove_dead_sockets()
        assert list(Path(temporary).iterdir()) == folders[:1]
        living.stop()


def test_a_server_that_cannot_start_says_so_and_leaves_nothing(tmp_path, monkeypatch, capsys):
    too_long_for_a_socket = tmp_path / ("x" * 120)
    too_long_for_a_socket.mkdir()
    monkeypatch.delenv(warm_client.ADDRESS, raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(too_long_for_a_socket))
    warm.Server().start()
    assert str(too_long_for_a_socket) in capsys.readouterr().err
    assert not list(too_long_for_a_socket.iterdir())


THREADS_HANDED_OVER = """
import os, runpy
from eigenmetric.workflow import warm_client
warm_client.delegate = lambda module: int(os.environ["OMP_NUM_THREADS"])
runpy.run_module("eigenmetric.workflow.runner", run_name="__main__")
"""


@pytest.mark.parametrize(("slots", "threads"), [("2", 2), ("16", 8), ("", 8)])
def test_a_fork_is_asked_for_no_more_threads_than_grid_engine_grants(slots, threads):
    environment = os.environ | {"OMP_NUM_THREADS": "8", "NSLOTS": slots}
    assert subprocess.run([sys.executable, "-c", THREADS_HANDED_OVER], env=environment).returncode == threads
