"""A job runs again when something that it really opened or imported has changed."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from eigenmetric.workflow.cache.code import installed_libraries, library_version
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.usage import Usage, UsageChecker
from eigenmetric.workflow.plan.job import Job

LIBRARIES = {"yaml": "PyYAML 6", "mne": "mne 1"}
FILES = {
    "weights.txt": "1",
    "mapped.bin": "1",
    "by_name.py": "SHARE = 1\n",
    "in-key.csv": "1",
    "unopened.txt": "1",
    "changing.txt": "1",
    "kept/ours.txt": "1",
}
WORK = f"""
import importlib, json, os, sys, tempfile
from contextlib import suppress
from pathlib import Path
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.usage import UsageRecorder
from eigenmetric.workflow.plan.job import Job

job = Job(**json.loads(sys.argv[1]))
digests, recorder = Digests(Path("none")), UsageRecorder()
for name in "weights.txt", "in-key.csv", "changing.txt", "kept/ours.txt", os.devnull:
    Path(name).read_bytes()
open("mapped.bin", "r+b").close()
with suppress(FileNotFoundError):
    open("optional.txt")
for name in "by_name", "yaml", "fractions", "eigenmetric.model.methods", "eigenmetric.storage.class_table":
    importlib.import_module(name)
Path("scratch.txt").write_text("1")
Path("scratch.txt").read_text()
os.system("echo 22 > changing.txt; touch temporary.txt")
Path("temporary.txt").read_text()
Path("temporary.txt").unlink()
print(json.dumps(vars(recorder.usage(job, [Path("kept")], digests, {LIBRARIES}))))
"""
JOB = Job("read", "read", "0" * 16, {}, {"code": {}}, [], raw={"data": ["in-key.csv"]})


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """In a process of its own, since the recorder cannot be removed."""
    folder = tmp_path_factory.mktemp("job")
    write_files(folder)
    printed = subprocess.check_output([sys.executable, "-c", WORK, json.dumps(vars(JOB))], cwd=folder)
    usage = Usage(**json.loads(printed))
    return replace(usage, files={name.removeprefix(f"{folder}/"): one for name, one in usage.files.items()})


@pytest.fixture
def change(recorded, tmp_path, monkeypatch):
    """What has changed for the job, in a new copy of its folder."""
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    steady = {name: prints for name, prints in recorded.files.items() if name != "changing.txt"}

    def change(job=JOB, libraries=LIBRARIES, **parts):
        usage = replace(recorded, **{"files": steady} | parts)
        return UsageChecker(Digests(tmp_path / "none"), libraries).change(job, usage)

    assert change() is None
    return change


def test_just_the_inputs_that_the_key_lacks_are_recorded(recorded):
    assert set(recorded.files) == {"weights.txt", "mapped.bin", "by_name.py", "optional.txt", "changing.txt"}
    assert "model/methods.py" in recorded.package
    assert not {"storage/class_table.py", "model/__init__.py"} & recorded.package.keys()
    assert recorded.libraries == {"yaml": "PyYAML 6"}


@pytest.mark.parametrize("name", ["weights.txt", "mapped.bin", "by_name.py", "optional.txt"])
def test_new_content_is_named(change, tmp_path, name):
    (tmp_path / name).write_text("2")
    assert name in change()


def test_a_deleted_file_is_named(change, tmp_path):
    (tmp_path / "weights.txt").unlink()
    assert "weights.txt" in change()


def test_a_comment_and_what_the_job_did_not_use_change_nothing(change, tmp_path):
    (tmp_path / "by_name.py").write_text("# Why.\nSHARE = 1\n")
    (tmp_path / "unopened.txt").write_text("2")
    assert change(libraries=LIBRARIES | {"mne": "mne 2"}) is None


def test_a_library_and_a_module_of_ours_are_named(change):
    assert "PyYAML 7" in change(libraries={"yaml": "PyYAML 7"})
    assert "yaml" in change(libraries={})
    assert "model/methods.py" in change(package={"model/methods.py": ["as it once was"]})


@pytest.mark.parametrize("content", ["1", "22\n"])
def test_a_file_that_changed_during_the_job_is_trusted_in_neither_state(change, recorded, tmp_path, content):
    (tmp_path / "changing.txt").write_text(content)
    assert "changing.txt" in change(files=recorded.files)


def test_moved_data_matters_only_if_it_led_to_other_files(change):
    moved = replace(JOB, raw={"data": ["copy/in-key.csv"]})
    assert change(moved) is not None
    assert change(moved, files={}) is None


def test_a_library_is_known_by_its_import_name_and_an_upgrade_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    digests = Digests(tmp_path / "none")
    for version in "1", "2":
        record = tmp_path / f"some_kit-{version}.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: some-kit\nVersion: {version}\n")
        (record / "top_level.txt").write_text("kit\n")
        library_version.cache_clear()
        assert installed_libraries(digests) == {"kit": f"some-kit {version}"}
        record.rename(tmp_path / f"gone{version}")
