"""Digests of settings and files: what decides whether a job must run again."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenmetric.storage.atomic import write_text

_SETTLED_NS = 2_000_000_000


def digest(value: Any) -> str:
    """A digest of anything that JSON can hold. The order of keys does not count."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def signature(path: Path) -> list[int]:
    """Changes whenever the file does: no program can set the time of change back, unlike the date."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def files_under(path: Path) -> list[Path]:
    """``path`` itself, or the files in it at any depth, but for hidden ones."""
    if not path.is_dir():
        return [path]
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "__pycache__")))
    return [file for entry in entries if entry.exists() for file in files_under(entry)]


class Digests:
    """Digests of files, remembered by their ``signature`` so that unchanged ones are not read again."""

    def __init__(self, memory: Path):
        self._memory = memory
        self._known: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        self._fresh: set[str] = set()
        with suppress(OSError, ValueError):
            self._known = json.loads(memory.read_text())

    def remember(self) -> None:
        """Keep the digests for the next run, but for files so fresh that a change could go unseen."""
        settled = {key: entry for key, entry in self._used.items() if key not in self._fresh}
        if any(self._known.get(key) != entry for key, entry in settled.items()):
            self._known |= settled
            write_text(self._memory, json.dumps(self._known))

    def file(self, path: Path) -> str:
        """The SHA-256 of a file."""
        current, key = signature(path), str(path.absolute())
        if time.time_ns() - current[2] < _SETTLED_NS:
            self._fresh.add(key)
        return self.recall(key, current, lambda: hash_file(path))

    def raw(self, path: Path) -> str:
        """The SHA-256 of a file; for a folder, that of its files' names and digests."""
        if not path.is_dir():
            return self.file(path)
        listing = "".join(f"{self.file(file)}  {file.relative_to(path)}\n" for file in files_under(path))
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()

    def recall(self, key: str, version: Any, compute: Callable[[], Any]) -> Any:
        """The result of ``compute``, which JSON can hold, unless it is known for this ``version``."""
        known = self._used.get(key) or self._known.get(key)
        self._used[key] = known if known and known[0] == version else [version, compute()]
        return self._used[key][1]


def hash_file(path: Path) -> str:
    """The SHA-256 of a file, read now."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
