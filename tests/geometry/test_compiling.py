import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

DISTANCES = """
import sys
import numba, numpy as np
from eigenmetric.geometry.kernels.graphs import pair_distances
if sys.argv[1] == "after":
    numba.njit(nogil=True, error_model="numpy")(lambda x: x**2)(1.5)
points = np.random.default_rng(0).normal(size=(100, 10))
print(pair_distances(points, np.arange(50), np.arange(50, 100)).tolist())
"""


@pytest.mark.slow
def test_a_kernel_rounds_alike_whatever_was_compiled_before_it(tmp_path):
    first, after = (
        subprocess.check_output(
            [sys.executable, "-c", DISTANCES, order],
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / order)},
        )
        for order in ("first", "after")
    )
    assert first == after


KERNEL = """
from eigenmetric.geometry.kernels.compiler import compiled
@compiled
def double(x):
    return 2 * x
"""
DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "a hole": lambda data: data[:200] + bytes(100) + data[300:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_in_the_cache_is_compiled_and_written_again(suffix, damage, tmp_path):
    def run_kernel():
        """Whether it came from the cache, and where that is."""
        double = runpy.run_path(str(tmp_path / "kernel.py"), run_name="__main__")["double"]
        assert double(21) == 42
        return bool(double.stats.cache_hits), Path(double.stats.cache_path)

    (tmp_path / "kernel.py").write_text(KERNEL)
    cached, folder = run_kernel()
    assert not cached
    (file,) = folder.glob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [run_kernel()[0] for _ in range(2)] == [False, True]
