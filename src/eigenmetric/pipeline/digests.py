"""Digests of settings, raw files and code: what decides whether a job must run again."""

import ast
import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from eigenmetric.pipeline.locations import PACKAGE
from eigenmetric.storage.atomic import write_text

_DISTRIBUTIONS = {
    "PIL": ("pillow",),
    "numba": ("numba", "numpy"),
    "scipy": ("scipy", "numpy"),
    "skimage": ("scikit-image", "scipy", "numpy"),
    "sklearn": ("scikit-learn", "scipy", "numpy"),
    "yaml": ("pyyaml",),
}
"""Import names that differ from their distribution's, or that compute through others."""

_NO_EFFECT = {"eigenmetric", "psutil", "threadpoolctl", "tqdm", *sys.stdlib_module_names}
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
            write_text(self._memory, json.dumps(self._known | settled))

    def file(self, path: Path) -> str:
        """The SHA-256 of a file."""
        current = signature(path)
        if time.time_ns() - current[2] < _SETTLED_NS:
            self._fresh.add(str(path))
        return self._cached(str(path), current, path, _hash_file)

    def raw(self, path: Path) -> str:
        """The SHA-256 of a file; for a folder, that of its files' names and digests."""
        if not path.is_dir():
            return self.file(path)
        listing = "".join(f"{self.file(file)}  {file.relative_to(path)}\n" for file in files_under(path))
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()

    def code(self, modules: Iterable[str]) -> tuple[dict[str, str], set[str]]:
        """Digests of these modules of the package, of all that they import from it and of the other
        files in their folders, by path; and the libraries that they import."""
        digests: dict[str, str] = {}
        libraries: set[str] = set()
        waiting = [
            f"eigenmetric.{module.removeprefix('eigenmetric.').partition(':')[0]}" for module in modules
        ]
        while waiting:
            module = waiting.pop()
            top = module.partition(".")[0]
            if top not in _NO_EFFECT:
                libraries.update(_DISTRIBUTIONS.get(top, (top,)))
            elif (relative := _source_of(module)) and relative not in digests:
                digests[relative], imported = self._module(relative)
                waiting += imported
        for folder in {relative.partition("/")[0] for relative in digests if "/" in relative}:
            digests |= self.resources(folder)
        return digests, libraries

    def resources(self, folder: str) -> dict[str, str]:
        """Digests of the templates and tables in a folder of the package."""
        return {relative: self.source(relative) for relative in _resources_of(folder)}

    def source(self, relative: str) -> str:
        """The digest of a file of the package. Comments, docstrings and layout of code do not count."""
        return self._module(relative)[0] if relative.endswith(".py") else self.file(PACKAGE / relative)[:16]

    def _module(self, relative: str) -> tuple[str, list[str]]:
        """Parsing is slow, so it is remembered by the file's content, which outlasts a copy or a checkout."""
        path = PACKAGE / relative
        return self._cached(f"{relative} under {sys.version_info[:2]}", self.file(path), path, _read_module)

    def _cached(self, key: str, version: Any, path: Path, compute: Callable[[Path], Any]) -> Any:
        if key not in self._used:
            known = self._known.get(key)
            self._used[key] = known if known and known[0] == version else [version, compute(path)]
        return self._used[key][1]


@cache
def library_version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "absent"


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _source_of(module: str) -> str | None:
    """A module's file. Packages have none that counts: their ``__init__`` files only list names."""
    top, *parts = module.split(".")
    relative = "/".join(parts) + ".py"
    return relative if top == "eigenmetric" and (PACKAGE / relative).is_file() else None


@cache
def _resources_of(folder: str) -> list[str]:
    files = files_under(PACKAGE / folder) if (PACKAGE / folder).is_dir() else []
    return [file.relative_to(PACKAGE).as_posix() for file in files if file.suffix != ".py"]


def _read_module(path: Path) -> list[Any]:
    tree = ast.parse(path.read_bytes(), path)
    imported: list[str] = []
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_documentation(statement)]
        imported += _imports(node, path)
    return [hashlib.sha256(ast.dump(tree).encode()).hexdigest()[:16], imported]


def _is_documentation(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return isinstance(statement.test, ast.Name) and statement.test.id == "TYPE_CHECKING"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(node: ast.AST, path: Path) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parents = path.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
        module = ".".join(filter(None, (*parents, node.module)))
        yield module
        yield from (f"{module}.{alias.name}" for alias in node.names)
