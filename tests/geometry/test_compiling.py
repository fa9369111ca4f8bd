import os
import subprocess
import sys

DISTANCES = """
import sys
import numba, numpy as np
from eigenmetric.geometry.kernels.graphs import pair_distances
if sys.argv[1] == "after":
    numba.njit(nogil=True, error_model="numpy")(lambda x: x**2)(1.5)
points = np.random.default_rng(0).normal(size=(100, 10))
print(pair_distances(points, np.arange(50), np.arange(50, 100)).tolist())
"""


def test_a_kernel_rounds_alike_whatever_was_compiled_before_it(tmp_path):
    first, after = (
        subprocess.check_output(
            [sys.executable, "-c", DISTANCES, order],
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / order)},
        )
        for order in ("first", "after")
    )
    assert first == after
