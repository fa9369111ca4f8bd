"""Numbers and names as the report prints them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import floor, isnan, log10
from typing import Any

import numpy as np

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoreboard import Score
from eigenmetric.notes import counted
from eigenmetric.report.blocks import Bar, Cell

ABSENT = "–"


def number(value: float, signed: bool = False, digits: int = 1) -> str:
    """A figure with a true minus sign, and no sign on zero."""
    if isnan(value):
        return ABSENT
    size = f"{abs(value):.{digits}f}"
    if float(size) == 0:
        return size
    if value < 0:
        return f"−{size}"
    return f"+{size}" if signed else size


def p_value(value: float) -> str:
    """Two digits near the usual threshold, and one far below it."""
    if isnan(value):
        return ABSENT
    return f"{value:.2g}" if value >= 1e-3 or not value else f"{value:.0e}".replace("e-0", "e-")


def shuffled_p(value: float) -> str:
    """The p-value of a permutation test, after its sign: "= 0.03" or "< 0.001"."""
    return "< 0.001" if value < 1e-3 else f"= {value:.3f}" if value < 0.1 else f"= {value:.2f}"


def shuffled_p_cell(value: float) -> Cell:
    return Cell(shuffled_p(value).removeprefix("= "), figure=Estimate(value))


def interval(estimate: Estimate, signed: bool = False, digits: int = 1) -> str:
    """The interval in words, or nothing where there is none."""
    if isnan(estimate.low):
        return ""
    return f"{_end(estimate.low, signed, digits)} to {_end(estimate.high, signed, digits)}"


def _end(value: float, signed: bool, digits: int) -> str:
    """The end of a gain's interval gets another decimal if that shows on which side of zero it lies."""
    is_hidden = signed and not round(value, digits) and round(value, digits + 1)
    return number(value, signed, digits + bool(is_hidden))


def shown(score: Score) -> Estimate:
    """A share in per cent, and any other figure as it is."""
    return score.estimate.in_points() if score.is_share else score.estimate


def shown_draws(score: Score) -> list[float]:
    """The score in each draw, in the same unit."""
    return (score.draws * (100 if score.is_share else 1)).tolist()


def digits_of(score: Score) -> int:
    """The decimals to print: one for per cent, else enough for three figures."""
    ends = score.estimate.value, score.estimate.low, score.estimate.high, 0
    size = max(abs(end) for end in ends if not isnan(end))
    return 1 if score.is_share or not size else max(0, 2 - floor(log10(size)))


def score_phrase(score: Score | None) -> str:
    """A score for use in a sentence."""
    if score is None:
        return ABSENT
    return number(shown(score).value, digits=digits_of(score)) + ("%" if score.is_share else "")


def with_interval(score: Score) -> str:
    """The same, followed by its interval."""
    reach = interval(shown(score), digits=digits_of(score))
    return score_phrase(score) + (f" (95% interval {reach})" if reach else "")


def gain_phrase(gain: Score) -> str:
    """A gain for use in a sentence."""
    estimate, digits = shown(gain), digits_of(gain)
    text, reach = number(estimate.value, True, digits), interval(estimate, True, digits)
    return (f"{text} points" if gain.is_share else f"a gain of {text}") + (
        f" (95% interval {reach})" if reach else ""
    )


def estimate_cell(estimate: Estimate, signed: bool = False, partial: bool = False, digits: int = 1) -> Cell:
    """A figure in the units in which it is shown, above its interval."""
    tone = {1: "gain", 0: "", -1: "loss"}[estimate.sign] if signed else ""
    text = number(estimate.value, signed, digits) + (" †" if partial else "")
    return Cell(text, interval(estimate, signed, digits), estimate, tone, partial)


def number_cell(value: float, signed: bool = False, digits: int = 1) -> Cell:
    """A figure that has no interval."""
    return estimate_cell(Estimate(value), signed, digits=digits)


def score_cell(score: Score | None, bare: bool = False) -> Cell:
    """A score, in per cent if it is a share; ``bare`` leaves out the interval."""
    if score is None:
        return Cell(ABSENT)
    estimate = Estimate(shown(score).value) if bare else shown(score)
    return with_draws(estimate_cell(estimate, partial=score.partial, digits=digits_of(score)), score)


def gain_cell(gain: Score | None) -> Cell:
    """A gain, in points if it is a share."""
    if gain is None:
        return Cell(ABSENT)
    return with_draws(estimate_cell(shown(gain), True, gain.partial, digits_of(gain)), gain, signed=True)


def with_draws(cell: Cell, score: Score, signed: bool = False) -> Cell:
    """With the range of the score under perturbation, where it has one."""
    draws, digits = shown_draws(score), digits_of(score)
    is_steady = number(np.min(draws), digits=digits) == number(np.max(draws), digits=digits)
    return cell if is_steady else with_detail(cell, range_of_draws(draws, signed, digits))


def range_of_draws(draws: Sequence[float], signed: bool = False, digits: int = 1) -> str:
    """Of a figure and its perturbed twins. Empty if there is only the one."""
    low, high = (number(end(draws, default=0), signed, digits) for end in (min, max))
    if len(draws) < 2:
        return ""
    return f"the same in {len(draws)} draws" if low == high else f"{len(draws)} draws give {low} to {high}"


def with_detail(cell: Cell, detail: str) -> Cell:
    return replace(cell, detail="; ".join(filter(None, [cell.detail, detail])))


def count_cell(value: float) -> Cell:
    return Cell(f"{value:,.0f}", figure=Estimate(value))


def p_cell(value: float) -> Cell:
    """A p-value."""
    return Cell(p_value(value), figure=Estimate(value))


def quoted_cell(value: float, text: str | None = None, signed: bool = False) -> Cell:
    """A published figure."""
    return Cell(number(value, signed) if text is None else text, figure=Estimate(value), tone="quoted")


def bars(
    gains: Sequence[Estimate], published: Sequence[float] | None = None, least: float = 0.5
) -> list[Bar]:
    """Intervals on one common axis, which takes in ±``least`` and the published figures."""
    marks = [float("nan")] * len(gains) if published is None else published
    rows = [(gain.value, gain.low, gain.high, mark) for gain, mark in zip(gains, marks, strict=True)]
    ends = [-least, least, *(value for row in rows for value in row if not isnan(value))]

    def place(value: float) -> float:
        return round(4 + 92 * (value - min(ends)) / (max(ends) - min(ends)), 1)

    return [Bar(place(0), *(None if isnan(value) else place(value) for value in row)) for row in rows]


def joined(items: Iterable[str]) -> str:
    """Items joined by commas, and "and" before the last."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def tally(items: Iterable[str], most: int = 4) -> str:
    """The commonest items, each with its count unless there is only one in all."""
    counts = Counter(items)
    if counts.total() == 1:
        return next(iter(counts))
    shown = [f"{item} ({n:,}×)" for item, n in counts.most_common(most)]
    if len(counts) > most:
        shown.append(counted(len(counts) - most, "other"))
    return "; ".join(shown)


def settings(value: Any) -> str:
    """Nested settings on one line."""
    if isinstance(value, Mapping):
        return ", ".join(
            f"{key} ({settings(item)})" if isinstance(item, Mapping) else f"{key} = {settings(item)}"
            for key, item in value.items()
            if item is not None and item != {}
        )
    if isinstance(value, list | tuple):
        return f"[{', '.join(settings(item) for item in value)}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    if seconds < 0.9995:
        return f"{1000 * seconds:.0f} ms" if seconds >= 1e-3 else "< 1 ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def capital(text: str) -> str:
    """Text that starts with a capital. A leading Greek letter stays as it is."""
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def sentence(text: str) -> str:
    """The same, ending with a stop."""
    text = text.strip()
    return capital(text) + ("" if text[-1:] in ("", ".", "?", "!") else ".")
