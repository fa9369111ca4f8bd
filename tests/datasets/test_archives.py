import tarfile

import pytest
from tiny_copies import brodatz, pack

from eigenmetric.datasets import archives
from eigenmetric.errors import InputError


def everything(path):
    return dict(archives.members(path, lambda name: True))


@pytest.mark.parametrize("form", [".tar.xz", ".tar.gz", ".zip"])
@pytest.mark.parametrize("cut", [slice(0), slice(100), slice(2000), slice(-4)])
def test_a_truncated_archive_is_named(form, cut, tmp_path):
    path = pack(brodatz(), tmp_path / f"copy{form}")
    path.write_bytes(path.read_bytes()[cut])
    with pytest.raises(InputError, match=f"copy{form} is truncated"):
        everything(path)


def test_a_plain_tar_cut_between_two_members_is_named(tmp_path):
    path = pack({"a": b"1", "b": b"2"}, tmp_path / "copy.tar")
    path.write_bytes(path.read_bytes()[:1024])
    with pytest.raises(InputError, match="ends early"):
        everything(path)


def test_a_login_page_is_recognised(tmp_path):
    (tmp_path / "copy.zip").write_text("\n<!DOCTYPE html><title>Sign in</title>")
    with pytest.raises(InputError, match=r"copy\.zip.*login"):
        everything(tmp_path / "copy.zip")


@pytest.mark.parametrize("form", [".tar.gz", ".zip"])
@pytest.mark.parametrize("name", ["../D1.gif", "/D1.gif", "a\\..\\..\\D1.gif", "C:/D1.gif"])
def test_a_member_that_points_outside_is_refused(form, name, tmp_path):
    with pytest.raises(InputError, match="points outside"):
        everything(pack({name: b"1"}, tmp_path / f"copy{form}"))


def test_a_header_that_claims_terabytes_is_refused(tmp_path):
    member = tarfile.TarInfo("D1.gif")
    member.size = 2**42
    (tmp_path / "copy.tar").write_bytes(member.tobuf() + bytes(1024))
    with pytest.raises(InputError, match=r"claims 4,096\.0 GiB"):
        everything(tmp_path / "copy.tar")


def test_linked_folders_are_followed_once(tmp_path):
    pack({"a": b"1"}, tmp_path / "store")
    folder = pack({"b": b"2"}, tmp_path / "copy")
    (folder / "more").symlink_to(tmp_path / "store")
    (folder / "loop").symlink_to(folder)
    assert everything(folder) == {"b": b"2", "more/a": b"1"}
