"""How this package compiles a kernel."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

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
    """The same, but sums may be reordered, which vectorises them. All values must be finite.

    Write a square as a product. Numba compiles ``**`` once in a process, with or without reordering, so the
    rounding would depend on which kernel came first.
    """
    return _compile(function, fastmath=True)


def _compile(function: Kernel, fastmath: bool) -> Kernel:
    function.__qualname__ += f"_{_SHARED:08x}_{_processor():08x}"
    kernel: Any = njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # No folder can be written.
        kernel._cache = _SelfRepairingCache(function)
    return kernel


class _ChecksummedCode(CompileResultCacheImpl):
    """Machine code with a checksum: Numba would run damaged code, and crash or compute nonsense."""

    def reduce(self, cres: Any) -> tuple[int, bytes]:
        code = dumps(super().reduce(cres))
        return zlib.crc32(code), code

    def rebuild(self, target_context: Any, payload: tuple[int, bytes]) -> Any:
        checksum, code = payload
        return super().rebuild(target_context, pickle.loads(code)) if zlib.crc32(code) == checksum else None


class _SelfRepairingCache(FunctionCache):
    """Numba's cache on disk, in which a damaged file counts as missing and is written again.

    Unpickling a damaged file can raise any exception.
    """

    _impl_class = _ChecksummedCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self.flush()  # Saving reads the index, so start an empty one.
            super().save_overload(sig, data)
