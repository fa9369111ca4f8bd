"""Load the build of ``decompose.c`` that suits this processor."""

import ctypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array

_LARGEST = {8: 160, 4: 256, 2: 96}
"""By the number of lanes, the size up to which the kernel beats LAPACK, as measured."""


@dataclass(frozen=True)
class Eigensolver:
    lanes: int
    library: ctypes.CDLL

    @property
    def largest(self) -> int:
        return _LARGEST[self.lanes]

    def decompose(self, S: Array, values: Array, vectors: Array) -> None:
        """Fill the contiguous ``values`` and ``vectors``. A matrix that it gives up on gets NaN values."""
        S = np.ascontiguousarray(S, dtype=float)
        given, *filled = (ctypes.c_void_p(array.ctypes.data) for array in (S, values, vectors))
        if self.library.decompose(given, ctypes.c_int64(len(S)), ctypes.c_int(S.shape[-1]), *filled):
            raise MemoryError


@cache
def eigensolvers() -> list[Eigensolver]:
    """Those that this processor can run, the widest first. There are none if no compiler built them."""
    narrowest = _load(2)
    widest = narrowest.library.widest() if narrowest else 0
    return [solver for lanes in _LARGEST if lanes <= widest and (solver := _load(lanes))]


def _load(lanes: int) -> Eigensolver | None:
    try:
        return Eigensolver(lanes, ctypes.CDLL(str(Path(__file__).with_name(f"decompose{lanes}.so"))))
    except OSError:
        return None
