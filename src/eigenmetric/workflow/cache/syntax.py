"""What counts of a file of Python code, when it is asked whether a result is still good."""

import ast
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_SPEAKING = {"print", "warn", "warning", "info", "debug", "progress", "raise_errors", "_nothing_to_learn"}
"""The functions whose text is only ever shown."""
_MATCHING = {"compile", "fullmatch", "match", "search", "sub", "findall", "split", "startswith", "endswith"}
"""The functions whose text decides what they do, however much it reads like a sentence."""
_WORDS = re.compile(r"\b[A-Za-z']+,? [a-z']+,? [a-z']+\b")
_LINKING = {"the", "a", "an", "of", "to", "is", "in", "no", "not", "that", "with", "and", "or", "for"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def read_module(path: Path, package: str) -> dict[str, Any]:
    """Two digests of the file, and the names that it ``imports``. ``package`` is the one that holds it.

    ``with_prose`` ignores layout, comments, docstrings, the order of definitions, and the text of errors and
    warnings. ``without_prose`` also ignores every other sentence. A file that does not parse counts whole.
    """
    source = path.read_bytes()
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, ValueError):
        return dict.fromkeys(["with_prose", "without_prose"], _digest(repr(source))) | {"imports": []}
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_documentation(statement)]
            if isinstance(node, ast.Module | ast.ClassDef):
                body[:] = _in_fixed_order(body)
    imports = sorted({name for node in ast.walk(tree) for name in _imports(node, package)})
    with_prose = _digest(ast.dump(_WithoutMessages().visit(tree)))
    without_prose = _digest(ast.dump(_WithoutProse().visit(tree)))
    return {"with_prose": with_prose, "without_prose": without_prose, "imports": imports}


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


def _called(node: ast.Call) -> str:
    return getattr(node.func, "attr", getattr(node.func, "id", ""))


class _WithoutText(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant("") if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return ast.Constant("")


class _WithoutMessages(ast.NodeTransformer):
    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return _WithoutText().visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _called(node) in _SPEAKING:
            node.args = [_WithoutText().visit(one) if _is_text(one) else one for one in node.args]
        return self.generic_visit(node)


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


class _WithoutProse(ast.NodeTransformer):
    """Text stays wherever it is compared or looked up. The fields of an f-string stay too."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant("") if isinstance(node.value, str) and _is_sentence(node.value) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        text = "x".join(str(part.value) for part in node.values if isinstance(part, ast.Constant))
        if not _WORDS.search(text):
            return self.generic_visit(node)
        fields = [self.visit(part) for part in node.values if isinstance(part, ast.FormattedValue)]
        return ast.JoinedStr(sorted(fields, key=ast.dump)) if fields else ast.Constant("")

    def visit_Call(self, node: ast.Call) -> ast.AST:
        matches_text = _called(node) in _MATCHING and node.args and _is_text(node.args[0])
        return node if matches_text else self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node


def _is_sentence(text: str) -> bool:
    """A few words without a stop could be the title of a column, and a run of words a list of names."""
    words = text.split()
    stops = len(words) > 2 and text.rstrip().endswith((".", "?"))
    return stops or (len(words) > 3 and not _LINKING.isdisjoint(words) and _WORDS.search(text) is not None)
