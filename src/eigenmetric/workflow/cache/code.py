"""The code that a job runs: its files, found by following the imports, and its libraries."""

import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from eigenmetric import _PUBLIC
from eigenmetric.workflow.cache import syntax
from eigenmetric.workflow.cache.digests import Digests, digest, files_under, hash_file
from eigenmetric.workflow.locations import PACKAGE

_DISTRIBUTIONS = {
    "PIL": ("pillow",),
    "charset_normalizer": ("charset-normalizer",),
    "numba": ("numba", "numpy"),
    "scipy": ("scipy", "numpy"),
    "skimage": ("scikit-image", "scipy", "numpy"),
    "sklearn": ("scikit-learn", "scipy", "numpy"),
    "yaml": ("pyyaml",),
}
"""Import names that differ from their distribution's, or that compute through others."""

_BESIDE_BYTECODE = PACKAGE / "__pycache__" / "syntax.json"
"""What is known of our own files, for all output folders. A read-only installation does without it."""

_CLASS_TABLE = "storage/class_table.py"
"""It only says where the stored classes are, so a new line there reruns nothing."""
_NO_EFFECT = {"psutil", "threadpoolctl", "tqdm", *sys.stdlib_module_names}


@dataclass
class Code:
    """By a name that stays the same when the project moves: the digest of each file, and its path."""

    digests: dict[str, str] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)


class CodeFinder:
    """Follows imports without running them."""

    def __init__(self, digests: Digests) -> None:
        self._digests, self._shared = digests, Digests(_BESIDE_BYTECODE)
        self._parser = digests.file(Path(syntax.__file__))
        self._modules: dict[Path, dict[str, Any]] = {}

    def of(self, names: Iterable[str], files: Iterable[Path] = ()) -> Code:
        """All that these modules or classes, and these files of a user, need."""
        code, files = Code(), list(files)
        roots = [file.parent for file in files]
        waiting = [name.replace(":", ".") for name in names]
        for file in files:
            waiting += self._add(code, file.name, file, "")
        seen = set()
        while waiting:
            name = waiting.pop()
            if name in seen:
                continue
            seen.add(name)
            top = name.partition(".")[0]
            if top == "eigenmetric":
                for label in _our_files(name):
                    waiting += self._add(code, label, PACKAGE / label, "eigenmetric")
            elif top in _DISTRIBUTIONS:
                code.libraries.update(_DISTRIBUTIONS[top])
            elif top not in _NO_EFFECT:
                root = next((root for root in roots if _files_at(root, top)), None) or _loose_root(top)
                if root is None:
                    code.libraries.update(_distributions_of(top))
                    continue
                for file in _files_at(root, name):
                    label = file.relative_to(root).as_posix()
                    package = label.rpartition("/")[0].replace("/", ".")
                    waiting += self._add(code, label, file, package)
        ours = [label for label, path in code.paths.items() if Path(path).is_relative_to(PACKAGE)]
        for folder in {label.partition("/")[0] for label in ours if "/" in label}:
            for label in _resources_of(folder):
                code.digests[label] = self._digests.file(PACKAGE / label)[:16]
                code.paths[label] = str(PACKAGE / label)
        with suppress(OSError):
            self._shared.remember()
        return code

    def digest(self, path: Path) -> str:
        """That of one file of Python."""
        return self._module(path, "eigenmetric" if path.is_relative_to(PACKAGE) else "")["digest"]

    def _add(self, code: Code, label: str, path: Path, package: str) -> list[str]:
        """Note a file, and return what it imports."""
        if code.paths.get(label, str(path)) != str(path):
            label += " (of the user)"
        code.paths[label] = str(path)
        if not path.is_file():
            code.digests[label] = "missing"
            return []
        module = self._module(path, package)
        code.digests[label] = module["digest"]
        return module["imports"]

    def _module(self, path: Path, package: str) -> dict[str, Any]:
        """Parsing is slow, so it is remembered by the file's content, which outlasts a copy or a checkout."""
        if path not in self._modules:
            is_ours = path.is_relative_to(PACKAGE)
            key = f"syntax of {path.relative_to(PACKAGE) if is_ours else path} in {package}"
            version = [self._digests.file(path), self._parser, *sys.version_info[:2]]
            read = partial(syntax.read_module, path, package)
            self._modules[path] = self._digests.recall(
                key, version, partial(self._shared.recall, key, version, read) if is_ours else read
            )
        return self._modules[path]


def still_gives(path: Path, planned: str) -> bool:
    """Whether a file of code has the digest that ``CodeFinder`` gave it."""
    if not path.is_file():
        return planned == "missing"
    if path.suffix != ".py":
        return hash_file(path).startswith(planned)
    return planned == syntax.read_module(path, "")["digest"]


def counts_as_ours(path: Path) -> bool:
    """Whether this file of the package can bear on a result. What is compiled counts through its source."""
    is_made = path.suffix == ".so" or "__pycache__" in path.parts
    return not is_made and path.name != "__init__.py" and path != PACKAGE / _CLASS_TABLE


def installed_libraries(digests: Digests) -> dict[str, str]:
    """The distributions, with their versions, behind each name that can be imported."""

    def find() -> dict[str, str]:
        return {
            top: ", ".join(f"{name} {library_version(name)}" for name in sorted(set(names)))
            for top, names in metadata.packages_distributions().items()
            if top not in (*_NO_EFFECT, "eigenmetric") and not top.startswith("_")
        }

    # That takes a second. The name of a distribution's record holds its version.
    records = [path.name for folder in sys.path for path in sorted(Path(folder).glob("*.*-info"))]
    return digests.recall("installed libraries", digest(records), find)


@cache
def library_version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "absent"


@cache
def _our_files(name: str) -> list[str]:
    """The files behind an imported name. Our ``__init__`` files hold nothing but names."""
    inner = name.partition(".")[2]
    module, _, last = inner.rpartition(".")
    forwarded = {} if module else _PUBLIC
    homes = [home for known, home in forwarded.items() if last in (known, "*")]
    labels = [f"{found.replace('.', '/')}.py" for found in (inner, module, *homes)]
    return [label for label in labels if (PACKAGE / label).is_file() and counts_as_ours(PACKAGE / label)]


def _files_at(root: Path, name: str) -> list[Path]:
    """The files that importing ``name`` from the folder ``root`` would run."""
    files, folder = [], root
    for part in name.split("."):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    found = [file for file in files if file.is_file()]
    return found or ([] if "." in name or not folder.is_dir() else sorted(folder.glob("*.py")))


@cache
def _loose_root(top: str) -> Path | None:
    """The folder of a module whose code can change under one version: on PYTHONPATH, or an editable one."""
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return None
    place = next(iter(spec.submodule_search_locations or []), spec.origin) if spec else None
    if not place or not Path(place).exists():
        return None
    root = Path(place).parent
    installed = root.name in ("site-packages", "dist-packages") or str(root) in sysconfig.get_paths().values()
    return None if installed else root


@cache
def _distributions_of(top: str) -> list[str]:
    return [top] if library_version(top) != "absent" else metadata.packages_distributions().get(top, [top])


@cache
def _resources_of(folder: str) -> list[str]:
    """The templates, tables and C code in a folder of the package, but not what a compiler has made."""
    return [
        file.relative_to(PACKAGE).as_posix()
        for file in files_under(PACKAGE / folder)
        if file.suffix != ".py" and counts_as_ours(file)
    ]
