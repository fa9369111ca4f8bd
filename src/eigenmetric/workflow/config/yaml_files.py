"""Config as users write it: YAML files and dotted overrides."""

import re
from pathlib import Path
from typing import Any

import yaml

from eigenmetric.errors import InputError
from eigenmetric.io.tables.text import read_text


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Refuses a key given twice, of which PyYAML would silently keep the last."""

    def construct_document(self, node: yaml.Node) -> Any:
        _refuse_repeats(node, set())
        return super().construct_document(node)


def _whole_number(loader: Any, node: yaml.ScalarNode) -> int | str:
    """YAML reads 010 as eight. Here it stays text, as the name of a subject must."""
    return node.value if re.fullmatch(r"0\d+", node.value) else loader.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _whole_number)


def _refuse_repeats(node: yaml.Node, visited: set[int]) -> None:
    if not isinstance(node, yaml.MappingNode) or id(node) in visited:
        return
    visited.add(id(node))
    seen = set()
    for key, value in node.value:
        if str(key.value) in seen:
            raise yaml.MarkedYAMLError(
                problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark
            )
        seen.add(str(key.value))
        _refuse_repeats(value, visited)


def parse(text: str, source: str) -> Any:
    """The value of some YAML. ``source`` names it in an error."""
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{source}{where} is not valid YAML: {getattr(error, 'problem', None) or error}. "
            "Indent with spaces, and put text with special characters in single quotes."
        ) from None


def read_file(path: Path) -> dict[str, Any]:
    """The keys of a config file."""
    content = parse(read_text(path), str(path))
    if content is not None and not isinstance(content, dict):
        raise InputError(f"{path} must hold keys with their values, such as `run: [msr]`.")
    return content or {}


def read_assignment(assignment: str) -> dict[str, Any]:
    """``a.b=1`` as ``{"a": {"b": 1}}``."""
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {assignment} must have the form KEY=VALUE, such as --set seed=1.")
    value = parse(text, f"The value of --set {key}")
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return value


def with_exponents(value: Any) -> Any:
    """Read ``1e-3`` as the number that it is meant to be; YAML 1.1 takes it for text.

    This works on loaded values because plain ``snakemake`` loads the config itself. A loader of YAML 1.2
    would not do either: it reads ``yes`` and ``no`` as text, and the subject 010 as ten.
    """
    if isinstance(value, dict):
        return {key: with_exponents(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_exponents(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value):
        return float(value)
    return value
