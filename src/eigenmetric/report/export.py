"""Tables as CSV, LaTeX and Markdown."""

import re
from math import isnan
from typing import Any

import pandas as pd

from eigenmetric.report.blocks import Bar, Block, Cell, Points, Section, Table, Text
from eigenmetric.report.latex import escaped
from eigenmetric.report.wording import ABSENT
from eigenmetric.storage.tables import csv_text


def to_csv(table: Table) -> str:
    """Plain numbers: a column with intervals becomes three."""
    columns: list[list[Any]] = []
    for heading, cells in _columns(table):
        figures = [cell.figure for cell in cells]
        columns.append([heading, *map(_plain, cells)])
        if any(figure and not isnan(figure.low) for figure in figures):
            for end in "low", "high":
                columns.append([f"{heading}: {end}", *(f and _round(getattr(f, end)) for f in figures)])
        elif any(cell.detail for cell in cells):
            columns.append([f"{heading}: note", *(cell.detail for cell in cells)])
        if any(cell.partial for cell in cells):
            columns.append([f"{heading}: partial", *("yes" if cell.partial else "" for cell in cells)])
    header, *rows = zip(*columns, strict=True)
    return csv_text(pd.DataFrame(rows, columns=header, dtype=object))


def to_latex(table: Table) -> str:
    """A ``table`` environment for the packages adjustbox and booktabs."""
    columns = _columns(table)
    kinds = "".join(_latex_column(cells) for _, cells in columns)
    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in _texts(table))
    caption = escaped(f"{table.caption}. {table.footnote}".strip())
    lines = [
        r"% Needs \usepackage{adjustbox,booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption}}}",
    ]
    lines.append(r"\begin{adjustbox}{max width=\linewidth}")
    lines += [rf"\begin{{tabular}}{{{kinds}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", r"\end{adjustbox}", r"\end{table}", ""])


def to_markdown(blocks: list[Block], level: int = 2) -> str:
    """Text and tables, without figures and without what is folded away."""
    parts = []
    for block in blocks:
        if isinstance(block, Section) and not block.folded:
            if inner := to_markdown(block.blocks, level + 1):
                parts.append(f"{'#' * level} {_escape(block.title)}\n\n{inner}")
        elif isinstance(block, Text) and block.tone != "status":
            parts.append(
                f"**{_escape(block.text)}**\n" if block.tone == "answer" else f"{_escape(block.text)}\n"
            )
        elif isinstance(block, Points):
            items = [
                f"**{_escape(term)}.** {_escape(text)}" if term else _escape(text)
                for term, text in block.items
            ]
            parts.append("".join(f"- {item}\n" for item in items))
        elif isinstance(block, Table):
            header, *rows = ([_escape(text) for text in row] for row in _texts(block))
            rule = ["---:" if is_numeric(cells) else "---" for _, cells in _columns(block)]
            body = "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])
            parts += [f"{_escape(text)}\n" for text in [block.caption] if text]
            parts += [body, *(f"{_escape(text)}\n" for text in [block.footnote] if text)]
    return "\n".join(parts)


def is_numeric(cells: list[Any]) -> bool:
    """Whether a column holds figures, and so is set flush right."""
    cells = [cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in cells]
    return any(cell.figure is not None or cell.text == ABSENT for cell in cells)


def _latex_column(cells: list[Cell]) -> str:
    if max(len(cell.text) for cell in cells) > 45:
        return "p{0.3\\linewidth}"
    return "r" if is_numeric(cells) else "l"


def _columns(table: Table) -> list[tuple[str, list[Cell]]]:
    return [
        (heading, [cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in cells])
        for heading, *cells in zip(table.header, *table.rows, strict=True)
        if not all(isinstance(cell, Bar) or cell == "" for cell in cells)
    ]


def _texts(table: Table) -> list[tuple[str, ...]]:
    columns = [
        [heading, *(f"{cell.text} ({cell.detail})" if cell.detail else cell.text for cell in cells)]
        for heading, cells in _columns(table)
    ]
    return list(zip(*columns, strict=True))


def _plain(cell: Cell) -> str | float:
    if cell.figure is not None:
        return _round(cell.figure.value)
    return "" if cell.text == ABSENT else cell.text


def _round(value: float) -> float:
    return float(f"{value:.6g}")


def _escape(text: str) -> str:
    return re.sub(r"[\\`*<>|$\[\]]|(?<!\w)_|_(?!\w)", lambda found: f"\\{found[0]}", " ".join(text.split()))
