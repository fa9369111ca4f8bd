"""The files of a run whose names hold no key, such as ``scores.csv``, ``model.npz`` and the report's tables.

A run replaces only what a run wrote, and all such files in a folder belong to one run. For that, a ledger has
the digest of each and the job that wrote it. Whatever is in the way or outdated is moved into ``set-aside/``.
"""

import json
import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from eigenmetric.errors import InputError, raise_errors
from eigenmetric.notes import listing
from eigenmetric.storage.atomic import write_text
from eigenmetric.workflow.cache.digests import Digests, hash_file
from eigenmetric.workflow.locations import SET_ASIDE, STATE

REPORT = "report.html"
FIXED_NAMES = (
    *(
        "scores.csv",
        "claims.csv",
        "benchmark.csv",
        "provenance.json",
        REPORT,
        "model.npz",
        "model.private.npz",
        "tables/*",
        "figures/*",
    ),
    *("*/predictions.csv", "*/timings.csv", "*/chance.csv", "*/connections.csv", "*/networks.csv"),
    *(
        "*/model.npz",
        "*/model.private.npz",
        "*/learning-curve.csv",
        "*/finding.json",
        "*/tables/*",
        "*/figures/*",
    ),
)
"""A leading star stands for an experiment."""
_OF_AN_EXPERIMENT = "*/predictions.csv"
_EXPORTS = "tables/index.txt"
"""The report's list of its tables and figures. A line holds a path, which a tab may follow."""


@dataclass
class _Ledger:
    """All by the file's path within the folder."""

    digests: dict[str, str] = field(default_factory=dict)
    """Of every name that a run has used here. Empty where we cannot vouch for a file of that name."""
    writers: dict[str, str] = field(default_factory=dict)
    """The key of the job."""
    replaceable: dict[str, list[str]] = field(default_factory=dict)
    """The former name and the digest of each earlier file that is set aside until the new run is whole."""


class FixedFiles:
    """Those in ``folder``. ``aside`` is the folder within it for what this run sets aside."""

    def __init__(self, folder: Path, digests: Digests, aside: str = SET_ASIDE) -> None:
        self._folder, self._digests, self._aside = folder.absolute(), digests, aside
        self._path = self._folder / STATE / "written.json"
        self._ledger = self._read()

    @property
    def writers(self) -> set[str]:
        """The keys of the jobs whose files stand."""
        return {key for name, key in self._ledger.writers.items() if self._ledger.digests.get(name)}

    def refuse_foreign(self, outputs: Iterable[Path]) -> None:
        """Raise if one of these files exists though no run has written it."""
        names = [self._name(path) for path in outputs if os.path.lexists(path)]
        if foreign := [name for name in names if name not in self._ledger.digests]:
            raise InputError(
                f"{self._folder.resolve()} holds files that no run wrote, and that this one would replace: "
                f"{listing(foreign)}. Move or rename them, or give another --out."
            )

    def set_aside_edited(self) -> None:
        """Move each file that is not as a run left it, before Snakemake deletes it with a job that fails."""
        for name in self._present(self._ledger.digests):
            if not self._is_intact(name):
                self._set_aside(name)
        self._save()

    def make_way(self, key: str, still_valid: Collection[str], new: Mapping[Path, Path]) -> None:
        """Just before the job ``key`` gives its ``new`` files, each a target with its content, their names.

        The files of all jobs but the ``still_valid`` ones leave, so that no two runs are ever mixed.
        """
        named = {self._name(target): file for target, file in new.items() if key not in target.name}
        contents = {name: file for name, file in named.items() if not name.startswith(f"{STATE}/")}
        if contents:
            # The models of several studies are written side by side.
            with FileLock(self._path.with_suffix(".lock")):
                self._ledger = self._read()
                self._replace(key, still_valid, contents)

    def _replace(self, key: str, still_valid: Collection[str], contents: Mapping[str, Path]) -> None:
        ledger = self._ledger
        outdated = [name for name in ledger.digests if ledger.writers.get(name) not in still_valid]
        kept = {name for name, _ in ledger.replaceable.values()}
        for name in self._present({*outdated, *contents}):
            if not self._is_intact(name):
                self._set_aside(name)
            # What an unfinished run wrote is simply replaced, or each new try would leave a copy.
            elif not (name in kept and name in contents):
                ledger.replaceable[self._set_aside(name)] = [name, ledger.digests[name]]
        ledger.digests |= dict.fromkeys(outdated, "")
        ledger.digests |= {name: hash_file(file) for name, file in contents.items()}
        ledger.writers |= dict.fromkeys(contents, key)
        self._save()

    def drop_replaced(self) -> None:
        """Once a run is whole, remove the earlier files that it has replaced. The others stay set aside.

        A run of other experiments replaces nothing: its model and report are no successors of the old ones.
        """
        earlier = [name for name, _ in self._ledger.replaceable.values() if fnmatch(name, _OF_AN_EXPERIMENT)]
        is_successor = not earlier or any(map(self._is_intact, earlier))
        for place, (name, digest) in self._ledger.replaceable.items():
            path = self._folder / place
            if is_successor and self._is_intact(name) and path.is_file() and hash_file(path) == digest:
                path.unlink()
                remove_empty_folders(self._folder, place)
        self._ledger.replaceable = {}
        self._save()

    def _present(self, names: Iterable[str]) -> list[str]:
        """The report comes first, so that it never stays without its files."""
        present = [name for name in names if os.path.lexists(self._folder / name)]
        return sorted(present, key=lambda name: name != REPORT)

    def _is_intact(self, name: str) -> bool:
        path, known = self._folder / name, self._ledger.digests.get(name)
        return bool(known) and path.is_file() and self._digests.file(path) == known

    def _set_aside(self, name: str) -> str:
        place = _unused(self._folder, f"{self._aside}/{name}")
        (self._folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self._folder / name, self._folder / place)
        remove_empty_folders(self._folder, name)
        return place

    def _name(self, path: Path) -> str:
        return path.absolute().relative_to(self._folder).as_posix()

    def _read(self) -> _Ledger:
        try:
            return _Ledger(**json.loads(self._path.read_text("utf-8")))
        except (OSError, ValueError):
            return _Ledger(dict.fromkeys(_left_by_a_run(self._folder), ""))

    def _save(self) -> None:
        write_text(self._path, json.dumps(asdict(self._ledger)))


def remove_empty_folders(folder: Path, name: str) -> None:
    """Those within ``folder`` that held just the file ``name``."""
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def new_aside(folder: Path) -> str:
    """A name for the folder of what a run that starts now sets aside."""
    return _unused(folder, f"{SET_ASIDE}/{time.strftime('%Y-%m-%d_%H-%M-%S')}")


def refuse_overlap(raw: Iterable[Path], out: Path, experiments: Iterable[str]) -> None:
    """Raise if a run would write over a file that it reads. Letter case does not count, as on a Mac."""
    folder, patterns = out.resolve(), _patterns(experiments)
    errors = []
    for path in raw:
        for place in {path.resolve(), path.parent.resolve() / path.name}:
            inside = place.relative_to(folder).as_posix().lower() if place.is_relative_to(folder) else ""
            if inside and any(fnmatch(inside, pattern.lower()) for pattern in patterns):
                errors.append(
                    f"{path} lies where the results go, and could be written over. Give another --out."
                )
    raise_errors(list(dict.fromkeys(errors)), f"A run into {folder}")


def _patterns(experiments: Iterable[str]) -> list[str]:
    patterns = [name for name in FIXED_NAMES if not name.startswith("*")]
    return patterns + [one + name[1:] for one in experiments for name in FIXED_NAMES if name.startswith("*")]


def _left_by_a_run(folder: Path) -> list[str]:
    """The files of earlier runs in a folder that has lost its ledger, or that release 1.1 wrote."""
    experiments = {path.parts[-3] for path in folder.glob(f"*/splits/*.{'[0-9a-f]' * 16}.npz")}
    with suppress(OSError, ValueError, LookupError, TypeError):
        provenance = json.loads((folder / "provenance.json").read_bytes())
        experiments.update(provenance["fingerprints"] if provenance["versions"]["eigenmetric"] else [])
    if not experiments:
        return []
    names = [name for name in _patterns(experiments) if "*" not in name]
    with suppress(OSError, ValueError):
        listed = [line.partition("\t")[0] for line in (folder / _EXPORTS).read_text("utf-8").splitlines()]
        inside = [name for name in listed if not Path(name).is_absolute() and ".." not in Path(name).parts]
        names += [_EXPORTS, *(name for name in inside if any(fnmatch(name, one) for one in FIXED_NAMES))]
    return [name for name in names if (folder / name).is_file()]


def _unused(folder: Path, name: str) -> str:
    """``name``, with a number if it is taken."""
    place, number = name, 1
    while os.path.lexists(folder / place):
        number += 1
        place = f"{name}.{number}"
    return place
