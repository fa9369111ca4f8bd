import re
import runpy
import subprocess
import sys

import pytest
from checkout import ROOT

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
    assert "4 submissions would" in done.stderr
    assert re.search(r"methods-demo, 8 jobs: 1 thread, 1\d{3} MB, \d\d min", done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(("config", "most"), [("paper", 25), ("full", 60)])
def test_the_papers_take_few_submissions(tmp_path, shared_data, config, most):
    words = ["run", config, "--data-dir", shared_data, "--profile", "lsf", "--", "-n"]
    done = subprocess.run(
        [sys.executable, "-m", "eigenmetric", *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert 10 < int(re.search(r"(\d+) submissions would", done.stderr)[1]) <= most


@pytest.mark.parametrize(
    ("system", "tag"),
    [
        ("macosx-14.6-arm64", "macosx_14_0_arm64"),
        ("macosx-10.9-x86_64", "macosx_10_9_x86_64"),
        ("linux-x86_64", "linux_x86_64"),
    ],
)
def test_the_wheel_has_a_tag_that_installers_take(system, tag):
    assert runpy.run_path(str(ROOT / "hatch_build.py"))["platform_tag"](system) == tag
