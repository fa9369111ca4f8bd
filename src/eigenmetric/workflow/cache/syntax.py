"""What counts of a file of Python code, when it is asked whether a result is still good."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def read_module(path: Path, package: str) -> dict[str, Any]:
    """The ``digest`` of the file, and the names that it ``imports``. ``package`` is the one that holds it.

    The digest ignores layout, comments, docstrings and the order of definitions. Every other string counts,
    since any may end up in a result. A file that does not parse counts whole.
    """
    source = path.read_bytes()
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, ValueError):
        return {"digest": _digest(repr(source)), "imports": []}
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_documentation(statement)]
            if isinstance(node, ast.Module | ast.ClassDef):
                body[:] = _in_fixed_order(body)
    imports = sorted({name for node in ast.walk(tree) for name in _imports(node, package)})
    return {"digest": _digest(ast.dump(tree)), "imports": imports}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def _is_documentation(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return isinstance(statement.test, ast.Name) and statement.test.id == "TYPE_CHECKING"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _in_fixed_order(body: list[ast.stmt]) -> list[ast.stmt]:
    """Functions and classes last, by name. If a name is bound twice, the order decides, and so stays."""
    definitions = [statement for statement in body if isinstance(statement, _DEFINITIONS)]
    others = [statement for statement in body if not isinstance(statement, _DEFINITIONS)]
    assigned = [
        node.id
        for statement in others
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    aliases = [node for statement in others for node in ast.walk(statement) if isinstance(node, ast.alias)]
    imported = {alias.asname or alias.name.partition(".")[0] for alias in aliases}
    names = [*assigned, *imported, *(definition.name for definition in definitions)]
    if len(set(names)) < len(names) or "*" in imported:
        return body
    return [*others, *sorted(definitions, key=lambda definition: definition.name)]


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    """``a.b`` for ``from a import b``, and ``a.*`` for ``import a``, of which any name may then be used."""
    if isinstance(node, ast.Import):
        yield from (f"{alias.name}.*" for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parents = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
        module = ".".join(filter(None, (*parents, node.module)))
        yield from (f"{module}.{alias.name}".lstrip(".") for alias in node.names)
