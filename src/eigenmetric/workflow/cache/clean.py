"""``eigenmetric clean``: free the cache of a run's folder.

A file goes only if a job's receipt lists it, its name holds that job's key, and it is as the job left it.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenmetric.errors import InputError
from eigenmetric.notes import counted, listing
from eigenmetric.storage.npy import format_bytes
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.fixed_files import SET_ASIDE
from eigenmetric.workflow.cache.state import State
from eigenmetric.workflow.locations import STATE


def clean(folder: Path, everything: bool, dry_run: bool) -> str:
    """Returns what to tell the user. With ``everything``, the steps behind the current results go too."""
    state = State(folder)
    if not (folder / STATE / "receipts").is_dir():
        raise InputError(f"{folder.absolute()} holds no run's cache. Give the --out of a run.")
    if not dry_run:
        state.lock()
    try:
        if any((state.cluster / "living").glob("[!.]*")):
            raise InputError("A run may have left jobs in a scheduler's queue. Finish that run first.")
        needed = set() if everything else _needed(folder)
        receipts = [path for path in (folder / STATE / "receipts").glob("*.json") if path.stem not in needed]
        digests, files, edited = Digests(state.digests), list[Path](), list[Path]()
        for receipt in receipts:
            for path, known in _files_of(receipt, folder):
                (files if digests.file(path) == known else edited).append(path)
        files += _logs(folder, {receipt.stem for receipt in receipts})
        size = format_bytes(sum(path.stat().st_size for path in files))
        for path in [] if dry_run else [*files, *receipts]:
            _delete(path, folder)
    finally:
        state.unlock()
    lines = sorted(str(path) for path in files) if dry_run else []
    lines.append(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(files), 'cached file')}: {size}.")
    if edited:
        lines.append(f"Kept, since they have changed after a run wrote them: {listing(edited)}.")
    if (folder / SET_ASIDE).is_dir():
        lines.append(f"{folder / SET_ASIDE} is left alone, since it may hold files of yours.")
    return "\n".join(lines)


def _needed(folder: Path) -> set[str]:
    """The jobs of the last run. If that did not finish, also those behind the results that still stand."""
    planned = _read(folder / STATE / "plan.json").get("jobs")
    if planned is None:
        raise InputError(f"{folder.absolute()} does not say what its last run needed. Run that again first.")
    records = [_read(path) for path in (folder / STATE / "finished").glob("*")]
    upstream = {one["key"]: one["recipe"]["upstream"].values() for one in records if one}
    ledger = _read(folder / STATE / "written.json")
    waiting = [key for name, key in ledger.get("writers", {}).items() if ledger["digests"].get(name)]
    needed = set[str]()
    while waiting:
        if (key := waiting.pop()) not in needed:
            needed.add(key)
            waiting += upstream.get(key, [])
    return needed | {job["key"] for job in planned}


def _files_of(receipt: Path, folder: Path) -> Iterator[tuple[Path, str]]:
    for name, known in _read(receipt).get("files", {}).items():
        path, is_inside = folder / name, not Path(name).is_absolute() and ".." not in Path(name).parts
        if is_inside and receipt.stem in path.name and path.is_file() and not path.is_symlink():
            yield path, known


def _logs(folder: Path, keys: set[str]) -> list[Path]:
    logs = [path for depth in range(3) for path in folder.glob(f"{'*/' * depth}logs/*.log")]
    ours = [path for path in logs if path.relative_to(folder).parts[0] != SET_ASIDE and path.is_file()]
    return [path for path in ours if path.stem.rpartition(".")[2] in keys]


def _delete(path: Path, folder: Path) -> None:
    """With a link ``latest`` that leads to it, and the folders that it leaves empty."""
    link = path.with_name(re.sub(r"\.[0-9a-f]{16}\.npz$", ".latest.npz", path.name))
    if link.is_symlink() and os.fspath(link.readlink()) == path.name:
        link.unlink()
    path.unlink()
    with suppress(OSError):
        for parent in path.relative_to(folder).parents[:-1]:
            if STATE not in parent.parts:
                (folder / parent).rmdir()


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return json.loads(path.read_text("utf-8"))
    return {}
