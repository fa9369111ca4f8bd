"""The measured part of docs/performance.md."""

from typing import Any

from benchmarks.rows import ROWS, Row

START, END = "<!-- benchmarks -->", "<!-- /benchmarks -->"

Result = dict[str, Any]
"""The fields of a ``Measurement`` and ``machine``, or else ``error``."""

_HEAD = ("Row", "Work", "Time", "Peak memory", "Compared with", "Ratio")


def render(results: dict[str, Result]) -> str:
    """A table of the rows of one run, its machine, and how each row was measured."""
    lines = [_HEAD, ("---",) * len(_HEAD), *(_cells(name, ROWS[name], one) for name, one in results.items())]
    measured = {name: result for name, result in results.items() if "seconds" in result}
    paragraphs = [
        "\n".join(f"| {' | '.join(cells)} |" for cells in lines),
        *dict.fromkeys(f"**Machine:** {result['machine']}" for result in measured.values()),
        "\n".join(
            f"- `{name}`: {result['method']}{_CHECKS[result['agrees']]}" for name, result in measured.items()
        ),
    ]
    return "\n\n".join(filter(None, paragraphs))


_CHECKS = {None: "", True: " The check passed.", False: " **The check failed.**"}


def insert(page: str, block: str) -> str:
    """``page`` with ``block`` between the two markers."""
    return f"{page[: page.index(START)]}{START}\n{block}\n{page[page.index(END) :]}"


def error(result: Result) -> str | None:
    """Why a result must not be used, if so."""
    if "error" in result:
        return f"failed ({result['error']})"
    return "answers differ" if result["agrees"] is False else None


def _cells(name: str, row: Row, result: Result) -> tuple[str, ...]:
    if error(result):
        return f"`{name}`", row.work, "", "", row.beside, f"**{error(result)}**"
    time, memory = f"{_figure(result['seconds'])} s", f"{result['gigabytes']:.2f} GB"
    if not row.beside:
        return f"`{name}`", row.work, time, memory, "", ""
    speed_up = result["beside_seconds"] / result["seconds"]
    ratio = f"{_figure(1 / speed_up)}× its time" if row.multiple else f"{_figure(speed_up)}× as fast"
    return f"`{name}`", row.work, time, memory, f"{row.beside}: {_figure(result['beside_seconds'])} s", ratio


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
