"""Find the class that a step names: ``module:Class``, or ``file.py:Class`` for a user's own file."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from eigenmetric.errors import InputError, suggest
from eigenmetric.model.external_errors import as_input_error


def load_class(path: str, files: Sequence[Path] = ()) -> Any:
    """The class. A file is named without its folder, and is one of ``files``."""
    place, _, name = path.rpartition(":")
    if place.endswith(".py"):
        module = _run_file(next(file for file in files if file.name == place))
    else:
        module = _import(place)
    if not callable(getattr(module, name, None)):
        classes = [known for known in dir(module) if isinstance(getattr(module, known, None), type)]
        raise InputError(f"{place} has no class {name}. {suggest(name, classes) if classes else ''}".strip())
    return getattr(module, name)


def _import(name: str) -> ModuleType:
    with as_input_error(f"Importing {name}"):
        try:
            return import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    raise InputError(
        f"The module {name} is not installed for {sys.executable}. Install it there, or for a file "
        "beside the config, write file.py:Class."
    )


@cache
def _run_file(path: Path) -> ModuleType:
    """The file as a module, which can import the files beside it.

    No bytecode is kept, because Python would miss an edit that leaves a file's size and date as they were.
    """
    if not path.is_file():
        raise InputError(f"{path} does not exist. Paths under `estimators` start from the config's folder.")
    sys.dont_write_bytecode = True
    sys.path.append(str(path.parent))
    module = ModuleType(f"{path.stem}_of_user" if path.stem in sys.modules else path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with as_input_error(f"Loading {path.name}"):
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module
