"""The package works far from its checkout, however it was installed."""

import csv
import os
import subprocess
import sys
import sysconfig
import venv

import numpy as np
import pytest
from checkout import copy_project
from synthetic import wishart_classes

pytestmark = pytest.mark.slow


def call(*words, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(project):
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=project)
    return str(next(project.glob("dist/*.whl")))


def as_git_url(project):
    call("git", "init", cwd=project)
    call("git", "add", "--", ".", ":!*__pycache__*", cwd=project)
    call(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All", cwd=project
    )
    return f"eigenmetric @ git+{project.as_uri()}"


@pytest.mark.parametrize("packed", [as_wheel, as_git_url])
def test_the_demo_and_own_data_run_in_any_folder(packed, tmp_path):
    project, home, work = copy_project(tmp_path / "project"), tmp_path / "venv", tmp_path / "my {work}'s é"
    venv.create(home, symlinks=True)
    # The libraries are borrowed, so that nothing is downloaded. That folder's own .pth files are not read.
    (next(home.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--no-cache", "--no-index"]
    call(sys.executable, "-m", "uv", *install, "--python", home / "bin/python", packed(project), cwd=tmp_path)
    project.rename(tmp_path / "gone")
    work.mkdir()
    place = call(home / "bin/python", "-c", "import eigenmetric; print(eigenmetric.__file__)", cwd=work)
    assert place.startswith(str(home))

    X, y = wishart_classes(separation=1.5)
    np.savez(work / "my study.npz", X=X, y=y)
    fewer = ["run=[demo]", "experiments.demo.methods=[log-euclidean]", "comparison.methods=[tangent]"]
    command = home / "bin/eigenmetric"
    call(command, "run", "--data", "my study.npz", *(f"--set={change}" for change in fewer), cwd=work)

    with (work / "results/scores.csv").open() as file:
        assert {row["experiment"] for row in csv.DictReader(file)} == {"demo", "my-study"}
    assert (work / "results/report.html").exists()
    rows = list(
        csv.DictReader(call(command, "predict", "results/model.npz", "my study.npz", cwd=work).split())
    )
    assert np.mean([row["label"] == str(label) for row, label in zip(rows, y, strict=True)]) > 0.9
