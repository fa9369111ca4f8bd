"""The hardware and the libraries, in words."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

from benchmarks.timing import THREADS

_PACKAGES = ("NumPy", "SciPy", "Numba", "scikit-learn", "scikit-image", "pyRiemann")


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    libraries = [one for one in threadpool_info() if one["user_api"] == "blas"]
    kernels = {f"{one['internal_api']} with the {one.get('architecture')} kernel" for one in libraries}
    blas = " and ".join(sorted(kernels)).replace("openblas", "OpenBLAS")
    return (
        f"{model[1] if model else platform.machine()}, {THREADS} of {os.cpu_count()} cores used, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}. {blas}. "
        f"Python {platform.python_version()}, {', '.join(f'{name} {version(name)}' for name in _PACKAGES)}."
    )
