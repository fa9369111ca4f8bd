import subprocess
import sys

import pytest

from eigenmetric.workflow import resources
from eigenmetric.workflow.config.schema import Resources


def test_needs_grow_with_the_input_and_the_attempt():
    for need in (resources.memory_mb, resources.minutes):
        assert need(1, 1, Resources()) < need(5000, 1, Resources()) < need(5000, 2, Resources())
    assert resources.threads(1) == 1 < resources.threads(1e6) <= 8


@pytest.mark.slow
def test_the_grid_engine_profile_plans_a_run_under_its_documented_flags(tmp_path):
    words = [
        sys.executable,
        "-m",
        "eigenmetric",
        "run",
        "--profile",
        "sge",
        "--",
        "-n",
        "--sge-queue",
        "long",
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "learn demo alpha-cml:" in done.stderr
