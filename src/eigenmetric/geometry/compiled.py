"""How this package compiles a kernel."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, without the GIL, and keep the machine code on disk.

    Numba keeps it beside the source or, for a read-only install, in the user's cache folder. Where it can
    write neither, as on some compute nodes, each process compiles afresh.
    """
    try:
        return njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:
        return njit(nogil=True, error_model="numpy")(function)
