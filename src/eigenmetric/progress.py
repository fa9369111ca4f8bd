"""Progress bars that appear only on a terminal, and only once the work has proved long."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Yield ``items``, with a bar on standard error after two seconds."""
    return tqdm(items, desc=label, total=total, delay=2.0, leave=False, disable=None)
