"""Check the config and plan the jobs. The rules only describe them to Snakemake."""

import sys
from pathlib import Path

# A checkout runs its own code, whatever else is installed.
SOURCE = Path(str(workflow.current_basedir)).resolve().parents[1] / "src"
if (SOURCE / "eigenmetric").is_dir():
    sys.path.insert(0, str(SOURCE))

from eigenmetric.pipeline.run import start
from eigenmetric.pipeline.scheduler import adjust

RUN = start(config, workflow)


wildcard_constraints:
    key="[0-9a-f]{16}",
    name="[^/]+",


onstart:
    adjust(workflow.scheduler)


onsuccess:
    RUN.say_success()


onerror:
    RUN.say_failure()
