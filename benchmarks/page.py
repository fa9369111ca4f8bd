"""The measured part of docs/performance.md."""

from typing import Any

from benchmarks.rows import ROWS, Row

START, END = "<!-- benchmarks -->", "<!-- /benchmarks -->"

Result = dict[str, Any]
"""The fields of a ``Measurement`` and ``machine``, or else ``error``."""

_HEAD = ("Row", "Work", "Time", "Peak memory", "Beside", "Ratio", "Must reach", "Aim", "Verdict")


def render(results: dict[str, Result]) -> str:
    """A table of all rows, how each was measured, and on what."""
    lines = [
        _HEAD,
        ("---",) * len(_HEAD),
        *(_cells(name, row, results.get(name)) for name, row in ROWS.items()),
    ]
    measured = {name: results[name] for name in ROWS if "seconds" in results.get(name, {})}
    machines: dict[str, list[str]] = {}
    for name, result in measured.items():
        machines.setdefault(result["machine"], []).append(f"`{name}`")
    paragraphs = [
        "\n".join(f"| {' | '.join(cells)} |" for cells in lines),
        *(
            f"**Machine{' of ' + ', '.join(names) if len(machines) > 1 else ''}:** {machine}"
            for machine, names in machines.items()
        ),
        "\n".join(
            f"- `{name}`: {result['method']}{_CHECKS[result['agrees']]}" for name, result in measured.items()
        ),
    ]
    return "\n\n".join(filter(None, paragraphs))


_CHECKS = {None: "", True: " The check passed.", False: " **The check failed.**"}


def insert(page: str, block: str) -> str:
    """``page`` with ``block`` between the two markers."""
    return f"{page[: page.index(START)]}{START}\n{block}\n{page[page.index(END) :]}"


def verdict(row: Row, result: Result | None) -> str:
    if result is None:
        return "not measured"
    if "error" in result:
        return f"**failed** ({result['error']})"
    if result["agrees"] is False:
        return "**answers differ**"
    missed = {
        "speed": not _reaches(row, result, row.must) or result["seconds"] > (row.seconds or float("inf")),
        "memory": result["gigabytes"] > (row.gigabytes or float("inf")),
    }
    if any(missed.values()):
        return f"**falls short** in {' and '.join(what for what in missed if missed[what])}"
    if row.aim is None:
        return "met"
    return "met, aim too" if _reaches(row, result, row.aim) else "met, short of the aim"


def _ratio(row: Row, result: Result) -> float:
    speed_up = result["beside_seconds"] / result["seconds"]
    return 1 / speed_up if row.multiple else speed_up


def _reaches(row: Row, result: Result, target: float | None) -> bool:
    if target is None:
        return True
    return _ratio(row, result) <= target if row.multiple else _ratio(row, result) >= target


def _cells(name: str, row: Row, result: Result | None) -> tuple[str, ...]:
    sign = "≤" if row.multiple else "≥"
    limits = ((row.must, f"{sign} {{:g}}×"), (row.seconds, "≤ {:g} s"), (row.gigabytes, "≤ {:g} GB"))
    must = ", ".join(form.format(limit) for limit, form in limits if limit)
    aim = f"{sign} {row.aim:g}×" if row.aim else ""
    time, memory, beside, ratio = "", "", row.beside, ""
    if result and "error" not in result:
        time, memory = f"{_figure(result['seconds'])} s", f"{result['gigabytes']:.2f} GB"
        if row.beside:
            beside += f": {_figure(result['beside_seconds'])} s"
            ratio = f"{_figure(_ratio(row, result))}× {'its time' if row.multiple else 'as fast'}"
    return f"`{name}`", row.work, time, memory, beside, ratio, must, aim, verdict(row, result)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
