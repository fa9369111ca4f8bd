"""``eigenmetric clean``: free the cache of a run's folder.

A file goes only if a job's receipt lists it, its name holds that job's key, and it is as the job left it.
"""

import os
import re
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.notes import counted, listing
from eigenmetric.storage.npy import format_bytes
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.fixed_files import FixedFiles, remove_empty_folders
from eigenmetric.workflow.cache.state import State
from eigenmetric.workflow.clusters.submissions import Submissions
from eigenmetric.workflow.locations import SET_ASIDE


def clean(folder: Path, everything: bool, dry_run: bool) -> str:
    """Returns what to tell the user. With ``everything``, the steps behind the current results go too."""
    state = State(folder)
    if state.receipts() is None:
        raise InputError(f"{folder.absolute()} holds no run's cache. Give the --out of a run.")
    if not dry_run:
        state.lock()
    try:
        if Submissions(state.cluster).may_be_queued:
            raise InputError("A run may have left jobs in a scheduler's queue. Finish that run first.")
        digests, files, edited = Digests(state.digests), list[Path](), list[Path]()
        needed = set() if everything else _needed(state, digests)
        spare = {key: listed for key, listed in (state.receipts() or {}).items() if key not in needed}
        for key, listed in spare.items():
            for name, known in listed.items():
                if _is_cached(folder, name, key):
                    (files if digests.file(folder / name) == known else edited).append(folder / name)
        size = format_bytes(sum(path.stat().st_size for path in files))
        if not dry_run:
            for path in files:
                _delete(path, folder)
            for key in spare:
                state.forget(key)
    finally:
        state.unlock()
    lines = sorted(str(path) for path in files) if dry_run else []
    lines.append(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(files), 'cached file')}: {size}.")
    if edited:
        lines.append(f"Kept, since they have changed after a run wrote them: {listing(edited)}.")
    if (folder / SET_ASIDE).is_dir():
        lines.append(f"{folder / SET_ASIDE} is left alone, since it may hold files of yours.")
    return "\n".join(lines)


def _needed(state: State, digests: Digests) -> set[str]:
    """The jobs of the last run. If that did not finish, also those behind the results that still stand."""
    if (planned := state.planned_keys()) is None:
        raise InputError(
            f"{state.folder.absolute()} does not say what its last run needed. Run that again first."
        )
    return planned | state.with_upstream(FixedFiles(state.folder, digests).writers)


def _is_cached(folder: Path, name: str, key: str) -> bool:
    path, is_inside = folder / name, not Path(name).is_absolute() and ".." not in Path(name).parts
    return is_inside and key in path.name and path.is_file() and not path.is_symlink()


def _delete(path: Path, folder: Path) -> None:
    """With a link ``latest`` that leads to it, and the folders that it leaves empty."""
    link = path.with_name(re.sub(r"\.[0-9a-f]{16}\.npz$", ".latest.npz", path.name))
    if link.is_symlink() and os.fspath(link.readlink()) == path.name:
        link.unlink()
    path.unlink()
    remove_empty_folders(folder, os.fspath(path.relative_to(folder)))
