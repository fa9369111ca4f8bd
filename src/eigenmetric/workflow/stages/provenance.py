"""What a run was made with."""

import json
import os
import platform
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_info

from eigenmetric import __version__
from eigenmetric.geometry.native.library import eigensolvers
from eigenmetric.workflow.stages.summary_settings import LeftOut, Origins

FORMAT_VERSION = 1
"""Of ``provenance.json`` and the tables beside it."""

_LIBRARIES = (
    "numpy",
    "scipy",
    "scikit-learn",
    "scikit-image",
    "numba",
    "pandas",
    "pillow",
    "nibabel",
    "snakemake",
)


def provenance_of(
    config: dict[str, Any],
    origins: Origins,
    checksums: dict[str, str | None],
    left_out: LeftOut,
) -> dict[str, Any]:
    """The content of ``provenance.json``. It holds no path and no host name, so it can be shared."""
    installed = {
        found.name.lower(): found.version
        for name in [*_LIBRARIES, *origins.external_libraries]
        for found in metadata.distributions(name=name)
    }
    return {
        "format_version": FORMAT_VERSION,
        "versions": {"eigenmetric": __version__, "python": platform.python_version(), **installed},
        "code": {**_revision(), "digest": origins.code},
        "data": {name: about | {"checksum": checksums[name]} for name, about in origins.data.items()},
        "seeds": {"seed": config["seed"]},
        "machine": _machine(),
        "gaps": sorted(left_out.experiments | left_out.studies),
        "failed_methods": {name: sorted(methods) for name, methods in left_out.methods.items()},
        "fingerprints": origins.fingerprints,
        "config": config,
    }


def _revision() -> dict[str, Any]:
    """The commit of a checkout, or of an installation from git; else None."""
    root = Path(__file__).resolve().parents[4]
    if not (root / "Snakefile").exists() or not (root / ".git").exists():
        found = next(iter(metadata.distributions(name="eigenmetric")), None)
        origin = json.loads((found and found.read_text("direct_url.json")) or "{}")
        return {"revision": origin.get("vcs_info", {}).get("commit_id"), "modified": None}

    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", "-C", root, *arguments], capture_output=True, text=True, check=True
        ).stdout

    try:
        changes = git("--no-optional-locks", "status", "--porcelain", "src", "config", "workflow")
        return {"revision": git("rev-parse", "HEAD").strip(), "modified": bool(changes)}
    except (OSError, subprocess.CalledProcessError):
        return {"revision": None, "modified": None}


def _machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    blas = [library for library in threadpool_info() if library["user_api"] == "blas"]
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": models[0] if models else platform.processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "blas": ", ".join(
            sorted({f"{one['internal_api']} {one['version']} ({one.get('architecture')})" for one in blas})
        ),
        "eigensolver": f"C kernel, {eigensolvers()[0].lanes} lanes" if eigensolvers() else "LAPACK",
    }
