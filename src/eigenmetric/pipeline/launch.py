"""``eigenmetric run``: check the config, then call Snakemake on the packaged workflow."""

import json
import logging
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError, suggest
from eigenmetric.pipeline.config import anchored, home_expanded, resolve
from eigenmetric.pipeline.digests import digest
from eigenmetric.pipeline.locations import WORKFLOW
from eigenmetric.pipeline.run import LAYERS
from eigenmetric.pipeline.yaml_files import read_assignment, read_file
from eigenmetric.stages.job import STATE
from eigenmetric.storage.atomic import write_text

_CONFIGS = ("demo", "paper", "full")
_ECHOES = (
    "Select jobs to execute",
    " jobs...",
    "Finished jobid",
    "Exiting because a job execution failed",
    "At least one job did not complete",
    "Assuming unrestricted shared filesystem",
    "Using shell:",
    "Conda environments: ignored",
    "Rules claiming more threads",
)
_PLUGINS = {"slurm": "slurm", "pbs": "cluster-generic", "sge": "sge", "lsf": "lsf"}


def launch(
    config: str, assignments: list[str], flags: dict[str, Any], profile: str | None, extra: list[str]
) -> int:
    """Run, and return the exit status. Paths in a file count from that file; all others, from here."""
    file = _config_file(config)
    changes = [*map(read_assignment, assignments), flags]
    layers = [anchored(read_file(file), file.parent), *(anchored(change, Path()) for change in changes)]
    resolved = resolve(layers)
    out = resolved.out.absolute()
    if out.exists() and not out.is_dir():
        raise InputError(f"--out is {out}, which is a file. Give a folder.")
    # Snakemake works in `out`, where a relative path would mean something else.
    layers.append({"out": str(out), "data_dir": resolved.data_dir and str(resolved.data_dir)})
    if cache := os.environ.get("EIGENMETRIC_CACHE"):
        os.environ["EIGENMETRIC_CACHE"] = str(home_expanded(cache).absolute())
    arguments = _scheduling(profile, extra)
    text = json.dumps({LAYERS: layers}, default=str)
    # Named by its content, so that a refused second run cannot change the config of a live one.
    handed = out / STATE / "configs" / f"{digest(text)}.json"
    write_text(handed, text)
    places = {"--snakefile": WORKFLOW / "Snakefile", "--directory": out, "--configfile": handed}
    places["--workflow-profile"] = WORKFLOW / "profiles" / "default"
    return _snakemake([*extra, *(f"{flag}={path}" for flag, path in places.items()), *arguments])


def _config_file(name: str) -> Path:
    if name in _CONFIGS:
        return WORKFLOW / "config" / f"{name}.yaml"
    if not Path(name).is_file():
        raise InputError(f"The config {name} is neither a file nor built in. {suggest(name, _CONFIGS)}")
    if Path(name).suffix.lower() in (".npz", ".mat", ".csv", ".tsv", ".xlsx"):
        raise InputError(f"{name} looks like data, not like a config. Give it as --data {name}.")
    return Path(name)


def _scheduling(profile: str | None, extra: list[str]) -> list[str]:
    if profile is None or profile == "default":
        limited = any(word.startswith(("--cores", "-c", "--jobs", "-j", "--profile")) for word in extra)
        return [] if limited else ["--cores=all"]
    if profile not in _PLUGINS:
        return [f"--profile={Path(profile).absolute() if Path(profile).exists() else profile}"]
    plugin = f"snakemake-executor-plugin-{_PLUGINS[profile]}"
    if not find_spec(plugin.replace("-", "_")):
        own = Path(sys.prefix) == WORKFLOW / ".venv"
        remedy = f"{WORKFLOW / 'bin/setup'} {profile}" if own else f"pip install {plugin}"
        raise InputError(f"--profile {profile} needs Snakemake's plugin. Install it: {remedy}")
    return [f"--profile={WORKFLOW / 'profiles' / profile}"]


def _snakemake(arguments: list[str]) -> int:
    from snakemake.cli import main

    logging.getLogger("snakemake.logging").addFilter(_is_news)
    sys.argv = ["snakemake", *arguments]
    try:
        main(arguments)
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
            return 2
        return ending.code or 0
    return 0


def _is_news(record: logging.LogRecord) -> bool:
    """Jobs say when they are done, and the run says why one failed. Snakemake's echo would bury that."""
    text = str(record.msg)
    failed_command = record.levelno >= logging.ERROR and "eigenmetric.pipeline.runner" in text
    return not failed_command and not any(echo in text for echo in _ECHOES)
