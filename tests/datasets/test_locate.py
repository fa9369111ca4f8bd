import subprocess
import sys
from dataclasses import replace

import pytest
import tiny_copies as tiny
from mirror import repository, serving
from tiny_copies import pack

from eigenmetric.datasets import brodatz, status
from eigenmetric.datasets.download import download
from eigenmetric.datasets.files import CheckedFiles
from eigenmetric.datasets.locate import Unavailable, download_path, find, unavailable
from eigenmetric.datasets.sources import SOURCES
from eigenmetric.errors import InputError


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENMETRIC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def pinned(tmp_path, monkeypatch):
    """The tiny copy of Brodatz stands for the pinned one."""
    reading = CheckedFiles(brodatz.FILES, pack(tiny.brodatz(), tmp_path / "pinned"))
    list(reading)
    monkeypatch.setattr(brodatz, "FILES", replace(brodatz.FILES, copies={reading.checksum(): "the copy"}))


@pytest.fixture
def mirror(tmp_path, monkeypatch, pinned):
    with serving(repository(tiny.brodatz(), tmp_path)) as state:
        for name, value in state.variables.items():
            monkeypatch.setenv(name, value)
        yield state


@pytest.mark.parametrize("form", ["", ".tar.xz", ".tar.gz", ".zip"])
def test_the_users_copy_comes_before_the_cache(form, tmp_path, cache):
    (tmp_path / "brodatz").mkdir()
    cached = pack(tiny.brodatz(), cache / "brodatz.zip")
    assert find("brodatz", tmp_path) == cached
    own = pack(tiny.brodatz(), tmp_path / f"brodatz{form}")
    assert find("brodatz", tmp_path) == own


def test_shipped_sets_need_no_file():
    assert find("textures", None) is None


def test_a_mistyped_folder_is_not_taken_for_missing_data(tmp_path):
    with pytest.raises(InputError, match="dtaa") as caught:
        find("brodatz", tmp_path / "dtaa")
    assert not isinstance(caught.value, Unavailable)


def test_offline_says_where_to_get_the_data_and_where_to_put_it(tmp_path):
    message = str(unavailable("brodatz", tmp_path, None))
    assert SOURCES["brodatz"].address() in message and f"put it in {tmp_path}, as brodatz/" in message


def fetch():
    return download("brodatz", download_path("brodatz"))


def test_a_download_is_verified_and_made_once(mirror, cache):
    pack({"brodatz.zip": b"left by a killed run"}, cache / ".brodatz.partial")
    path = fetch()
    assert fetch() == path == cache / "brodatz.zip"
    source = SOURCES["brodatz"]
    assert mirror.requests == [f"/{source.repository}/archive/{source.commit}.tar.gz"]
    assert "3 files equal the copy" in brodatz.read(path).notes[0]
    assert not (cache / ".brodatz.partial").exists()


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (lambda good, altered: {"body": good[:-200], "unsent": 200}, "did not arrive whole|truncated"),
        (lambda good, altered: {"body": good[:-200]}, "truncated"),
        (lambda good, altered: {"body": b"<html>Sign in</html>"}, "login"),
        (lambda good, altered: {"body": altered}, "checksum"),
        (lambda good, altered: {"status": 404}, "HTTP status 404"),
    ],
)
def test_a_bad_download_is_named_and_nothing_is_kept(error, cause, mirror, cache, tmp_path):
    altered = repository(tiny.brodatz() | {"D2.gif": tiny.picture(9, "GIF")}, tmp_path)
    vars(mirror).update(error(mirror.body, altered))
    with pytest.raises(InputError, match=rf"\.tar\.gz.*({cause})"):
        fetch()
    assert [path.name for path in cache.iterdir() if path.suffix != ".lock"] == []


def test_a_cache_that_cannot_be_written_is_named(mirror, cache):
    cache.write_text("a file")
    with pytest.raises(InputError, match="Set EIGENMETRIC_CACHE"):
        fetch()


def test_the_status_tells_verified_altered_damaged_and_missing_apart(tmp_path, pinned):
    pack(tiny.brodatz(), tmp_path / "brodatz.tar.xz")
    pack(tiny.osr(), tmp_path / "osr")
    (tmp_path / "hdm05.zip").write_bytes(b"PK")
    lines = [line.split(maxsplit=1) for line in status.describe(tmp_path).splitlines() if line[:1].strip()]
    states = {name: rest.partition(":")[0] for name, rest in lines}
    assert [states[name] for name in ("brodatz", "osr", "hdm05", "pubfig", "balance")] == [
        *("present, verified", "present, not verified", "unreadable", "missing", "present")
    ]


@pytest.mark.slow
def test_planning_a_run_needs_no_numpy():
    code = "import sys, eigenmetric.datasets.locate, eigenmetric.features.descriptor; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pooch"} & set(loaded)
