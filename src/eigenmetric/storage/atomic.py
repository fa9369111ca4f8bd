"""Files that appear whole or not at all."""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

BEFORE_REPLACING: ContextVar[Callable[[dict[Path, Path]], None]] = ContextVar(
    "before replacing", default=lambda partials: None
)
"""Called with the complete file for each target, just before they take their names. A run saves here what
would be lost."""


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the name ``path`` only once it is complete and on disk."""
    with all_or_none() as create, create(Path(path)) as file:
        yield file


@contextmanager
def all_or_none() -> Iterator[Callable[[Path], AbstractContextManager[BinaryIO]]]:
    """Gives a function that opens a file to write. None takes its name until all are complete and on disk."""
    partials: dict[Path, Path] = {}

    @contextmanager
    def create(target: Path) -> Iterator[BinaryIO]:
        target.parent.mkdir(parents=True, exist_ok=True)
        partials[target] = target.with_name(f".{target.name}.{uuid4().hex[:8]}.partial")
        with partials[target].open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())

    try:
        yield create
        BEFORE_REPLACING.get()(partials)
        for target, partial in partials.items():
            partial.replace(target)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_file(path) as file:
        file.write(text.encode())


def remove_partials(path: Path) -> None:
    """Remove what a killed writer of ``path`` left behind."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        partial.unlink(missing_ok=True)
