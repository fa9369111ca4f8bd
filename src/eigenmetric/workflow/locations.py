"""Where the package and its workflow lie, in a checkout or in an installed wheel, and a run's state."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
IN_CHECKOUT = not (PACKAGE / "_workflow").is_dir()
WORKFLOW = PACKAGE.parents[1] if IN_CHECKOUT else PACKAGE / "_workflow"
"""The folder with the Snakefile, ``config``, ``envs`` and ``profiles``."""
STATE = ".state"
"""The folder, within a run's own, of what only the workflow reads."""
SET_ASIDE = "set-aside"
"""The folder, within that of a run, for files that were in its way."""
