"""Machines that are unlike the developer's."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from checkout import ROOT, Checkout
from synthetic import wishart_classes

from eigenmetric import KNN, save
from eigenmetric.errors import InputError
from eigenmetric.geometry import parallel
from eigenmetric.workflow.cache.state import State


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    checkout.configure("experiments.moves.methods.powered", False)
    return checkout


@pytest.mark.slow
def test_from_jupyter_with_a_home_that_cannot_be_written(checkout):
    # Even root can make no folder inside a file.
    variables = {"HOME": str(checkout.folder / "tiny.yaml"), "XDG_CACHE_HOME": "", "MPLBACKEND": "inline"}
    assert "Traceback" not in checkout.succeed("command", env=variables).text
    assert (checkout.folder / "command/report.html").exists()


@pytest.mark.slow
def test_plain_snakemake_with_braces_in_the_folders_name(checkout):
    words = ["--config", "out=p{x}"]
    outcome = checkout.succeed("snakemake", *words, env={"MPLBACKEND": "inline"})
    assert str(checkout.folder / "p{x}/report.html") in outcome.text
    assert (checkout.folder / "p{x}/scores.csv").exists()
    assert checkout.succeed("snakemake", *words).done == set()


AS_ON_WINDOWS = """
import sys
import joblib, sklearn.pipeline
sys.modules.update(resource=None, fcntl=None)
import eigenmetric, eigenmetric.cli
for name in eigenmetric.__all__:
    getattr(eigenmetric, name)
assert eigenmetric.cli.main(["predict", "model.npz", "new.npz"]) == 0
assert eigenmetric.cli.main(["inspect", "new.npz"]) == 0
sys.platform = "win32"
sys.exit(eigenmetric.cli.main(["run"]))
"""


@pytest.mark.slow
def test_without_the_modules_of_unix_all_works_but_run_which_names_wsl(tmp_path):
    X, y = wishart_classes()
    save(KNN().fit(X, y), tmp_path / "model.npz")
    np.savez(tmp_path / "new.npz", X=X, y=y)
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "WSL" in done.stderr, done.stderr
    assert done.stdout.startswith("sample,label")


def test_a_blas_that_cannot_be_seen_still_has_the_cores(monkeypatch):
    monkeypatch.setattr(parallel, "_blas", lambda: parallel.ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    for limit, expected in ("", 6), ("2", 2):
        monkeypatch.setenv("OMP_NUM_THREADS", limit)
        with parallel.serial_blas() as threads:
            assert threads == expected


@pytest.mark.slow
def test_each_processor_has_files_of_its_own_in_numbas_cache():
    code = "from eigenmetric.geometry.kernels.forms import sum_rows; print(sum_rows.py_func.__qualname__)"
    names = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables)
        for variables in ({}, {"NUMBA_CPU_NAME": "generic"})
    }
    assert len(names) == 2


def without_flock(monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.filterwarnings("ignore")
def test_without_flock_a_marker_holds_the_folder_and_its_removal_is_explained(tmp_path, monkeypatch):
    without_flock(monkeypatch, errno.ENOSYS)
    marker = tmp_path / ".state/lock"
    marker.parent.mkdir()
    marker.write_text("4242\nanother-node\n")
    with pytest.raises(InputError, match=str(marker)):
        State(tmp_path).lock()
    marker.unlink()
    first = State(tmp_path)
    first.lock()
    with pytest.raises(InputError, match=f"process {os.getpid()} "):
        State(tmp_path).lock()
    first.unlock()
    assert not marker.exists()


def test_a_file_system_that_refuses_locks_is_named(tmp_path, monkeypatch):
    without_flock(monkeypatch, errno.ENOLCK)
    with pytest.raises(InputError, match=f"{tmp_path}.*{os.strerror(errno.ENOLCK)}"):
        State(tmp_path).lock()


def test_setup_takes_other_versions_where_the_pinned_ones_do_not_exist(tmp_path, monkeypatch):
    monkeypatch.delenv("EIGENMETRIC_PINNED_ONLY", raising=False)
    for name in "bin/setup", "pyproject.toml", "requirements.lock", "hatch_build.py":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy2(ROOT / name, tmp_path / name)
    shutil.copytree(ROOT / "src/eigenmetric/geometry/native", tmp_path / "src/eigenmetric/geometry/native")
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\ncase "$*" in *--constraint*) exit 1;; esac\necho "$*" > installed\n')
    python.chmod(0o755)
    done = subprocess.run([tmp_path / "bin/setup"], capture_output=True, text=True, check=True)
    assert done.stderr, "it must say that it has left the pinned versions"
    assert "--editable . --prefer-binary" in (tmp_path / "installed").read_text()
