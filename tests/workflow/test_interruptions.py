"""After a run is cut short, the same command finishes the run with the same results."""

import os
import resource
import signal
import time

import psutil
import pytest
from checkout import Checkout, finish

pytestmark = pytest.mark.slow


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    return checkout


def heed_ctrl_c():
    """A shell has background commands, as these tests may be, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def held_in_learning(checkout, front):
    """A run, and the process of its job that is now stuck in the middle of a fit."""
    sign = checkout.folder / "held"
    sign.unlink(missing_ok=True)
    run = checkout.start(front, env={"HOLD": str(sign)}, start_new_session=True, preexec_fn=heed_ctrl_c)
    while not (sign.exists() and sign.read_text()):
        assert run.poll() is None, run.stdout.read()
        time.sleep(0.1)
    return run, psutil.Process(int(sign.read_text()))


def ends(process):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    process.kill()
    return False


def test_a_full_disk_ctrl_c_and_kill_lose_nothing(checkout):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    full = checkout.run("command", preexec_fn=little_room, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert full.status != 0 and "File too large" in full.text and "Traceback" not in full.text
    assert not list(checkout.folder.glob("command/datasets/*/matrices/*"))

    run, job = held_in_learning(checkout, "command")
    refused = checkout.run("command")
    assert refused.status != 0 and f"process {run.pid} " in refused.text
    os.killpg(run.pid, signal.SIGINT)
    interrupted = finish(run)
    assert interrupted.status != 0 and "Traceback" not in interrupted.text
    assert ends(job)

    run, job = held_in_learning(checkout, "command")
    run.kill()
    assert ends(job)
    finish(run)

    done = checkout.succeed("command").done
    assert "learn moves powered" in done and "split moves small" not in done
    assert checkout.results("command") == checkout.results_from_nothing()
    assert not list(checkout.folder.glob("command/**/*.partial"))
