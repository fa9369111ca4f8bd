"""Compile the C kernel while the package is built, so that no run ever waits for a compiler."""

import os
import platform
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = Path("src/eigenmetric/geometry/native/decompose.c")
FLAGS = ["-O3", "-shared", "-fPIC", "-fno-math-errno", "-fno-strict-aliasing"]
INSTRUCTIONS = {2: [], 4: ["-mavx2", "-mfma"], 8: ["-mavx512f", "-mavx512dq", "-mfma"]}
"""By the number of lanes. All are built, since a cluster's nodes can differ from its login node."""


def platform_tag(system: str) -> str:
    """From macOS 11 on, installers take only the minor version 0."""
    return re.sub(r"[-.]", "_", re.sub(r"^macosx-(?!10\.)(\d+)[.\d]*", r"macosx-\1.0", system))


class Kernel(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compiler = shlex.split(os.environ.get("CC", "cc"))
        for lanes in INSTRUCTIONS if platform.machine() == "x86_64" else [2]:
            library = SOURCE.with_name(f"decompose{lanes}.so")
            built = Path(self.root, library.with_suffix(f".{os.getpid()}.so"))
            options = [*FLAGS, *INSTRUCTIONS[lanes], f"-DLANES={lanes}"]
            try:
                subprocess.run([*compiler, *options, SOURCE, "-o", built, "-lm"], cwd=self.root, check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                Path(self.root, library).unlink(missing_ok=True)
                self.app.display_warning(f"{library.name} was not compiled, so LAPACK does its work: {error}")
                continue
            # A running program keeps the library that it has loaded.
            built.replace(Path(self.root, library))
            build_data["artifacts"].append(library.as_posix())
            build_data |= {"pure_python": False, "tag": f"py3-none-{platform_tag(sysconfig.get_platform())}"}
