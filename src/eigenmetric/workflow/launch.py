"""``eigenmetric run``: check the config, then call Snakemake on the packaged workflow."""

import argparse
import json
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eigenmetric.datasets.locate import cache_folder
from eigenmetric.errors import InputError, suggest
from eigenmetric.storage.atomic import write_text
from eigenmetric.workflow.cache.digests import digest
from eigenmetric.workflow.cache.fixed_files import refuse_overlap
from eigenmetric.workflow.cache.state import State
from eigenmetric.workflow.clusters.schedulers import variable_of
from eigenmetric.workflow.config.resolve import anchored, home_expanded, resolve
from eigenmetric.workflow.config.yaml_files import read_assignment, read_file
from eigenmetric.workflow.locations import STATE, WORKFLOW
from eigenmetric.workflow.memory import available_mb
from eigenmetric.workflow.plan.job import with_followers
from eigenmetric.workflow.plan.plan import Setbacks
from eigenmetric.workflow.run import LAYERS, SETBACKS, Run

_PLUGINS = {"slurm": "slurm", "pbs": "cluster-generic", "sge": "cluster-generic", "lsf": "cluster-generic"}
_ATTEMPTS = 3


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
    if studies := resolved.own_studies:
        refuse_overlap([*(study.data for study in studies.values()), file], out, studies)
    # Snakemake works in `out`, where a relative path would mean something else.
    layers.append({"out": str(out), "data_dir": resolved.data_dir and str(resolved.data_dir)})
    if cache := os.environ.get("EIGENMETRIC_CACHE"):
        os.environ["EIGENMETRIC_CACHE"] = str(home_expanded(cache).absolute())
    if search_path := os.environ.get("PYTHONPATH"):
        folders = [str(Path(folder).absolute()) for folder in search_path.split(os.pathsep)]
        os.environ["PYTHONPATH"] = os.pathsep.join(folders)
    rest = _without_sge_flags(extra)
    # A profile of the user's may have Snakemake's own plugin for Grid Engine, which takes those flags.
    if profile == "sge" or not find_spec("snakemake_executor_plugin_sge"):
        extra = rest
    _ensure_cache_folder(out)
    arguments = [*extra, *_scheduling(profile, extra)]
    # Snakemake would try a whole group again, finished jobs and all. So the attempts are made here.
    retries = profile in _PLUGINS and not any(
        word.startswith(("--retries", "--restart-times", "-T")) for word in extra
    )
    arguments += ["--retries=0"] * retries
    factors = dict(resolved.resources)
    for attempt in range(_ATTEMPTS if retries else 1):
        if attempt and Run.was_only_refused:
            print("\nSubmitting again, in case the scheduler was only busy.", file=sys.stderr)
        elif attempt:
            print("\nTrying what failed again, with twice the memory and time.", file=sys.stderr)
            factors = {name: 2 * one for name, one in factors.items()}
            layers.append({"resources": factors})
        status = _snakemake(out, {LAYERS: layers}, arguments)
        if status != 1 or not Run.has_ended_by_errors:
            break
    if status == 1 and (setbacks := _setbacks(out, resolved.studies)):
        print("\nGoing on without what failed.", file=sys.stderr)
        status = _snakemake(out, {LAYERS: layers, SETBACKS: vars(setbacks)}, arguments)
    return status or int(_lacks_own_work(out))


def _lacks_own_work(out: Path) -> bool:
    """Whether this run has left out a study or a method of the user's."""
    state = State(out)
    jobs = state.read_plan().jobs.values() if state.was_ours() else []
    left_out = [job.settings["left_out"] for job in jobs if job.stage == "summarise"]
    return any(one["studies"] or one["methods"] for one in left_out)


def _config_file(name: str) -> Path:
    built_in = {file.stem: file for file in (WORKFLOW / "config").glob("*.yaml") if file.stem != "defaults"}
    if name in built_in:
        return built_in[name]
    if not Path(name).is_file():
        raise InputError(f"The config {name} is neither a file nor built in. {suggest(name, built_in)}")
    if Path(name).suffix.lower() in (".npz", ".mat", ".csv", ".tsv", ".xlsx"):
        raise InputError(f"{name} looks like data, not like a config. Give it as --data {name}.")
    return Path(name)


def _scheduling(profile: str | None, extra: list[str]) -> list[str]:
    if profile is None or profile == "default":
        # Jobs run side by side as far as the cores and the memory go, unless the user says otherwise.
        usual = {
            "--cores=all": ("--cores", "-c", "--jobs", "-j"),
            f"--resources=mem_mb={available_mb()}": ("--resources", "--executor", "-e"),
        }
        return [
            one
            for one, flags in usual.items()
            if not any(word.startswith((*flags, "--profile")) for word in extra)
        ]
    if profile not in _PLUGINS:
        return [f"--profile={Path(profile).absolute() if Path(profile).exists() else profile}"]
    plugin = f"snakemake-executor-plugin-{_PLUGINS[profile]}"
    if not find_spec(plugin.replace("-", "_")):
        in_checkout = Path(sys.prefix) == WORKFLOW / ".venv"
        remedy = f"{WORKFLOW / 'bin/setup'} {profile}" if in_checkout else f"pip install {plugin}"
        raise InputError(f"--profile {profile} needs Snakemake's plugin. Install it: {remedy}")
    return [f"--profile={WORKFLOW / 'profiles' / profile}"]


def _without_sge_flags(extra: list[str]) -> list[str]:
    """Snakemake does not know them, so they reach ``qsub`` through the environment."""
    parser = argparse.ArgumentParser("eigenmetric run --profile sge --", add_help=False, allow_abbrev=False)
    for name in "project", "queue", "pe":
        parser.add_argument(f"--sge-{name}")
    given, rest = parser.parse_known_args(extra)
    os.environ |= {variable_of(name): value for name, value in vars(given).items() if value}
    return rest


def _ensure_cache_folder(out: Path) -> None:
    """Snakemake and Matplotlib need one. Where the home folder is read-only, the run has its own."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        # Data sets that the usual cache already holds are still found.
        os.environ.setdefault("EIGENMETRIC_CACHE", str(cache_folder()))
        os.environ["XDG_CACHE_HOME"] = str(out / STATE / "cache")


def _snakemake(out: Path, keys: dict[str, Any], arguments: list[str]) -> int:
    from snakemake.cli import main

    text = json.dumps(keys, default=str)
    # Named by its content, so that a refused second run cannot change the config of a live one.
    handed = out / STATE / "configs" / f"{digest(text)}.json"
    write_text(handed, text)
    places = {
        "--snakefile": WORKFLOW / "workflow" / "Snakefile",
        "--directory": out,
        "--configfile": handed,
        "--workflow-profile": WORKFLOW / "profiles" / "default",
    }
    try:
        main(["--logger=eigenmetric", *arguments, *(f"{flag}={path}" for flag, path in places.items())])
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
            return 2
        return ending.code or 0
    return 0


def _setbacks(out: Path, studies: Collection[str]) -> Setbacks | None:
    """What to leave out, if nothing failed but downloads, ``studies`` and a user's methods; else None.

    Without ``studies``, a report that lacks a method never replaces an earlier one.
    """
    state, setbacks = State(out), Setbacks()
    if not state.was_ours():
        return None
    jobs, may_lack_methods = state.read_plan().jobs, studies or not (out / "report.html").exists()
    for job in jobs.values():
        match state.failure(job), job.context.get("spare"):
            case None, _:
                pass
            case cause, ["data", dataset]:
                setbacks.downloads[dataset] = str(cause)
            case cause, ["method", experiment, method] if may_lack_methods:
                setbacks.methods.setdefault(experiment, {})[method] = str(cause)
            case cause, _:
                followers = [jobs[key] for key in with_followers(jobs.values(), [job.key])]
                owners = {one.wildcards["experiment"] for one in followers if "experiment" in one.wildcards}
                if not owners or not owners <= set(studies):
                    return None
                setbacks.studies.update(dict.fromkeys(owners - setbacks.studies.keys(), str(cause)))
    evaluations = [job.settings for job in jobs.values() if job.stage == "evaluate"]
    for experiment, failed in list(setbacks.methods.items()):
        if all(one["method"] in failed for one in evaluations if one["experiment"] == experiment):
            if experiment not in studies:
                return None
            setbacks.studies.setdefault(experiment, next(iter(failed.values())))
        if experiment in setbacks.studies:
            del setbacks.methods[experiment]
    is_any_left = {one["experiment"] for one in evaluations} - setbacks.studies.keys()
    return setbacks if is_any_left and any(vars(setbacks).values()) else None
