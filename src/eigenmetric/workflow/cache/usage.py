"""What a job really opened and imported, beyond what its key holds.

The planner follows ``import`` statements and lists raw files. It cannot foresee a file that an estimator or a
reader opens, a module that is imported by name, or the libraries behind a library. So each job records them
in its receipt, and runs again when one has changed.
"""

import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from eigenmetric.workflow.cache.code import CodeFinder, counts_as_ours
from eigenmetric.workflow.cache.digests import Digests, signature
from eigenmetric.workflow.locations import PACKAGE
from eigenmetric.workflow.plan.job import Job

_UNWATCHED = re.compile(
    r"""
    ^/(proc|sys|etc|usr/share/fonts)/ | ^/dev/(?!shm/)          # the system
    | /(site|dist)-packages/ | \.(dist|egg)-info/               # libraries, for which their versions stand
    | \.nb[ic]$ | /fontlist-[^/]*$                              # the caches of Numba and Matplotlib
    """,
    re.VERBOSE,
)
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_MISSING = "missing"


@dataclass(frozen=True)
class Usage:
    """A file has its SHA-256 and, if it is Python, the digest of its syntax. Either vouches for it."""

    package: dict[str, list[str]] = field(default_factory=dict)
    """Our own files, by their path within the package."""
    files: dict[str, list[str]] = field(default_factory=dict)
    """All others, by the path under which they were opened."""
    libraries: dict[str, str] = field(default_factory=dict)
    """Distributions with their versions, by the name under which they were imported."""
    origins: list[str] = field(default_factory=list)
    """Where the job's data and code lay. From another place, they may lead to other ``files``."""


class UsageRecorder:
    """Notes each file that this process opens from now on. Python cannot remove such a hook again."""

    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._read: dict[Path, list[int] | None] = {}
        self._written: set[Path] = set()
        sys.addaudithook(self._on_event)

    def usage(self, job: Job, ignored: Iterable[Path], digests: Digests, libraries: dict[str, str]) -> Usage:
        """What the job has used, but for the ``ignored`` files and folders and for what is in its key.

        Files that it wrote itself, or that are gone again, are no inputs. One that it looked for in vain is.
        """
        raw = [Path(path) for paths in job.raw.values() for path in paths]
        in_key = [*job.code, *map(Path, job.watched.values()), *filter(Path.is_file, raw)]
        named = *in_key, *ignored, Path(sysconfig.get_path("stdlib"))
        covered = {path if path.is_relative_to(PACKAGE) else path.resolve() for path in named}
        imported = {name.partition(".")[0] for name in list(sys.modules)} & libraries.keys()
        usage = Usage(libraries={name: libraries[name] for name in sorted(imported)}, origins=_origins(job))
        finder = CodeFinder(digests)
        for path, when_opened in list(self._read.items()):
            # Most are settled by their spelling, which is far quicker than to follow their links.
            if path in covered or (_is_unwatched(path) and PACKAGE.name not in path.parts):
                continue
            real, now = (self._folder / path).resolve(), _signature_if_any(self._folder / path)
            # Python tries each missing entry of its search path as a zip file.
            is_input = real.is_file() if now else not (when_opened or str(path) in sys.path)
            if not is_input or path in self._written or not covered.isdisjoint([real, *real.parents]):
                continue
            if real.is_relative_to(PACKAGE):
                is_watched, files, name = counts_as_ours(real), usage.package, real.relative_to(PACKAGE)
            else:
                is_watched, files, name = not _is_unwatched(real), usage.files, path
            if is_watched:
                # Nothing vouches for a file that changed while the job ran.
                files[str(name)] = _fingerprints(real, digests, finder) if now == when_opened else []
        return usage

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], writing=bool(arguments[2] & _WRITING))
        elif event == "import":
            # Only a compiled module comes with its file.
            self._note(arguments[1], writing=False)

    def _note(self, name: Any, writing: bool) -> None:
        # An error here would become one of the call that opens the file, which may also be a number.
        with suppress(OSError, TypeError, ValueError):
            path = Path(os.fsdecode(name))
            if Path.cwd() != self._folder:
                path = path.absolute()
            if path.suffix == ".pyc":
                path = Path(source_from_cache(str(path)))
            if writing:
                self._written.add(path)
            elif path not in self._read:
                self._read[path] = _signature_if_any(path)


class UsageChecker:
    """Compares recorded usage with the files and ``libraries`` of this moment."""

    def __init__(self, digests: Digests, libraries: dict[str, str]) -> None:
        finder = CodeFinder(digests)
        self._libraries = libraries
        self._fingerprints = cache(lambda folder, name: _fingerprints(folder / name, digests, finder))

    def change(self, job: Job, usage: Usage) -> str | None:
        """The first thing that is no longer as the job found it, in words; or None."""
        for name, version in usage.libraries.items():
            if (now := self._libraries.get(name, "nothing")) != version:
                return f"the library {name} changed from {version} to {now}"
        for folder, files in (PACKAGE, usage.package), (Path(), usage.files):
            for name, prints in files.items():
                if set(prints).isdisjoint(self._fingerprints(folder, name)):
                    return f"{name}, which it used, has changed"
        if usage.files and usage.origins != _origins(job):
            return f"its data or code has moved, so it may use another file than {next(iter(usage.files))}"
        return None


def _is_unwatched(path: Path) -> bool:
    return bool(_UNWATCHED.search(str(path)))


def _fingerprints(path: Path, digests: Digests, finder: CodeFinder) -> list[str]:
    try:
        return [digests.file(path), *([finder.digest(path)] if path.suffix == ".py" else [])]
    except OSError:
        return [_MISSING]


def _signature_if_any(path: Path) -> list[int] | None:
    with suppress(OSError):
        return signature(path)
    return None


def _origins(job: Job) -> list[str]:
    """The folders of the job's raw files and of the user's code."""
    paths = [*job.code_paths.values(), *(path for paths in job.raw.values() for path in paths)]
    return sorted({str(Path(path).parent) for path in paths})
