"""From the words of a rule's command to the call of its stage."""

import argparse
import gc
import json
from collections.abc import Callable
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, get_origin

from pydantic import TypeAdapter


def parse(words: list[str]) -> tuple[argparse.Namespace, Callable[[], list[Path] | None]]:
    """The options that all stages share, and the call of the stage."""
    parser = argparse.ArgumentParser(f"python -m {__package__}.runner", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", type=Path, default=Path(), help="where relative paths start")
    parser.add_argument("--out", type=Path, help="the folder of the run")
    parser.add_argument("--offline", action="store_true", help="never download")
    parser.add_argument("stage", help="a module of stages")
    parser.add_argument("--key", help="the job's key")
    parser.add_argument("--log", type=Path, help="takes what the stage prints")
    parser.add_argument("--settings", type=json.loads, default={}, help="its keyword arguments, as JSON")
    shared, rest = parser.parse_known_args(words)

    def work() -> list[Path] | None:
        stage = _import_stage(shared.stage)
        files = vars(_parser_of(stage, shared.stage).parse_args(rest))
        types = {name: parameter.annotation for name, parameter in signature(stage).parameters.items()}
        settings = {
            name: TypeAdapter(types[name]).validate_python(one) for name, one in shared.settings.items()
        }
        return stage(**files, **settings)

    return shared, work


def _import_stage(name: str) -> Callable[..., list[Path] | None]:
    # Imports make many objects and no garbage, so collecting during them is wasted time.
    gc.disable()
    try:
        return import_module(f"eigenmetric.workflow.stages.{name}").run
    finally:
        gc.freeze()
        gc.enable()


def _parser_of(stage: Callable[..., Any], name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(name, description=stage.__doc__, allow_abbrev=False)
    for parameter in signature(stage).parameters.values():
        option, kind = f"--{parameter.name.replace('_', '-')}", parameter.annotation
        if parameter.kind is Parameter.KEYWORD_ONLY:
            continue
        if get_origin(kind) is list:
            parser.add_argument(option, type=Path, nargs="*", default=[])
        elif kind == Path | None:
            parser.add_argument(option, type=Path, nargs="?")
        else:
            parser.add_argument(option, type=kind, required=True)
    return parser
