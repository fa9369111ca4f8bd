"""Real schedulers on one node. Each test runs only under its script in .ci/."""

import os
import subprocess
import time

import pytest
from checkout import Checkout, finish

pytestmark = pytest.mark.slow


def interrupted_run(tmp_path, profile, *flags):
    """Kill the run once it has a job in the queue, start it again, and compare with a local run."""
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    checkout.configure("experiments.moves.methods.log-euclidean", False)
    checkout.add_estimator("moves")
    words = ["-m", "eigenmetric", "run", "tiny.yaml", "--out", "cluster", "--profile", profile, "--"]
    words += ["--seconds-between-status-checks=1", *flags]
    dying = checkout.python(*words)
    while dying.poll() is None and not list(checkout.folder.glob("cluster/.state/cluster/living/[0-9]*")):
        time.sleep(0.05)
    dying.kill()
    assert dying.wait() < 0, dying.stdout.read()
    outcome = finish(checkout.python(*words))
    assert outcome.status == 0, outcome.text
    assert checkout.results("cluster") == checkout.results_from_nothing()
    return checkout.folder / "cluster"


def lines_of(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.skipif("EIGENMETRIC_TEST_SLURM" not in os.environ, reason="run it through .ci/with-slurm")
def test_slurm_gets_four_submissions_and_gives_the_results_of_a_local_run(tmp_path):
    # The test cluster has no accounting.
    flags = ["--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=1"]
    interrupted_run(
        tmp_path, "slurm", *flags, "--default-resources", "slurm_account=lab", "slurm_partition=other"
    )
    assert (
        lines_of("squeue", "--noheader", "--states=all", "--format=%T %a %P") == ["COMPLETED lab other"] * 4
    )


@pytest.mark.skipif(
    "EIGENMETRIC_TEST_GRID_ENGINE" not in os.environ, reason="run it through .ci/with-grid-engine"
)
def test_grid_engine_gets_four_submissions_and_gives_the_results_of_a_local_run(tmp_path):
    flags = ["--sge-project", "lab", "--sge-queue", "other", "--sge-pe", "smp", "--set-threads", "learn=2"]
    interrupted_run(tmp_path, "sge", *flags)
    # The accounts are written a moment after a job ends.
    for _ in range(60):
        rows = [line.split() for line in lines_of("qacct", "-j")]
        if sum(row[0] == "jobnumber" for row in rows) >= 4:
            break
        time.sleep(1)
    for field, expected in ("project", ["lab"] * 4), ("qname", ["other"] * 4), ("slots", [*"1112"]):
        assert sorted(row[1] for row in rows if row[0] == field) == expected
