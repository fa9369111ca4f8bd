"""Read files from a folder or an archive, in one pass and without unpacking."""

import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from eigenmetric.errors import InputError

SUFFIXES = (".tar.xz", ".tar.gz", ".zip", ".tar")
LARGEST_FILE = 256 * 2**20
LARGEST_TOTAL = 16 * 2**30

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,  # a zip that is encrypted, or compressed by a method that Python lacks
)

_Entry = tuple[str, int, Callable[[], bytes]]


def members(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """The path, with "/", and the content of each ``wanted`` file. Archives in a folder are read too."""
    try:
        if path.is_dir():
            for file in _walk(path):
                name = file.relative_to(path).as_posix()
                if name.lower().endswith(SUFFIXES):
                    yield from ((f"{name}/{inner}", data) for inner, data in members(file, wanted))
                elif wanted(name):
                    _check_size(path, name, file.stat().st_size, LARGEST_FILE)
                    yield name, file.read_bytes()
            return
        total = 0
        with path.open("rb") as stream:
            for name, size, read in _entries(stream):
                name = name.replace("\\", "/")
                if PureWindowsPath(name).anchor or ".." in name.split("/"):
                    raise InputError(
                        f"{path}: the member {name!r} points outside the archive. Get another copy."
                    )
                total += size
                _check_size(path, f"the content up to {name}", total, LARGEST_TOTAL)
                if not any(map(_hidden, PurePosixPath(name).parts)) and wanted(name):
                    _check_size(path, name, size, LARGEST_FILE)
                    yield name, read()
    except InputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
        raise InputError(f"{path} is truncated, damaged or not an archive ({error}). Get it again.") from None


def _walk(folder: Path) -> Iterator[Path]:
    seen = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        folders[:] = [] if real in seen else sorted(name for name in folders if not _hidden(name))
        if real not in seen:
            yield from (Path(parent, name) for name in sorted(files) if not _hidden(name))
        seen.add(real)


def _hidden(part: str) -> bool:
    """macOS adds a twin of each file, under a name like these, to the archives that it makes."""
    return part.startswith(".") or part == "__MACOSX"


def _check_size(path: Path, name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path}: {name} claims {size / 2**30:,.1f} GiB, above the limit of {limit / 2**30:g} GiB. "
            "Check that this is the right data."
        )


def _entries(stream: IO[bytes]) -> Iterator[_Entry]:
    start = stream.read(512)
    stream.seek(0)
    if start.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise ValueError("it is a web page, perhaps one that asks for a login")
    if start.startswith(b"PK"):
        with zipfile.ZipFile(stream) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    yield info.filename, info.file_size, partial(archive.read, info)
        return
    source: Any = stream
    if start.startswith(b"\x1f\x8b"):
        source = gzip.GzipFile(fileobj=stream)
    elif start.startswith(b"\xfd7zXZ"):
        source = lzma.LZMAFile(stream)  # noqa: SIM115  (the caller closes the stream)
    with tarfile.open(fileobj=source, mode="r:") as tar:
        for member in tar:
            if member.issym() or member.islnk():
                # Links are never followed, but one that leaves the archive is refused like any other path.
                folder = PurePosixPath(member.name).parent if member.issym() else PurePosixPath()
                target = os.path.normpath(folder / member.linkname)
                if target.startswith(("/", "..")):
                    raise ValueError(f"the link {member.name!r} points outside it")
            elif member.isfile():
                yield member.name, member.size, partial(_extract, tar, member)
        # tarfile takes a missing header for the end, and stops before the compressor's checksum.
        if source.tell() < tar.offset + tarfile.BLOCKSIZE:
            raise EOFError("it ends early")
        rest = source.read(LARGEST_FILE // 16)
        if rest.strip(b"\0"):
            raise ValueError("a header is unreadable")


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = tar.extractfile(member)
    assert file is not None
    return file.read()
