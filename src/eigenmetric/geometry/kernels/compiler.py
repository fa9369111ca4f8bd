"""How this package compiles a kernel."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.registry import cpu_target

Kernel = Callable[..., Any]

# Numba notices an edit only in a kernel's own file. These two are compiled into kernels as well.
_SHARED = zlib.crc32(Path(__file__).read_bytes() + Path(__file__).with_name("lanes.py").read_bytes())


@cache
def _processor() -> int:
    """Nodes that share a cache must not share a file: in a race, one could load the other's instructions."""
    return zlib.crc32(repr(cpu_target.target_context.codegen().magic_tuple()).encode())


def compiled(function: Kernel) -> Kernel:
    """Compile on first use, without the GIL, and keep the machine code on disk.

    Numba keeps it beside the source or, for a read-only install, in the user's cache folder. Where it can
    write neither, as on some compute nodes, each process compiles afresh.
    """
    return _compile(function, fastmath=False)


def compiled_loosely(function: Kernel) -> Kernel:
    """The same, with leave to reorder sums, which vectorises them. All values must be finite.

    Write a square as a product. Numba compiles ``**`` once in a process, with or without this leave, so the
    rounding would depend on which kernel came first.
    """
    return _compile(function, fastmath=True)


def _compile(function: Kernel, fastmath: bool) -> Kernel:
    function.__qualname__ += f"_{_SHARED:08x}_{_processor():08x}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)
