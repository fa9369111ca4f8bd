"""Numbers and names as the report prints them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from typing import Any

from eigenmetric.evaluation.claims import in_points
from eigenmetric.evaluation.outcomes import Measurement
from eigenmetric.evaluation.statistics import Estimate
from eigenmetric.report.blocks import Bar, Cell

ABSENT = "–"
MEASURES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision_at_5": "top-5 precision",
    "mean_average_precision": "mean average precision",
}
_CLASSIFIERS = {
    "svm": "SVM",
    "jh-svm": "SVM",
    "logistic": "logistic regression",
    "mdm": "nearest mean",
    "sparse": "sparse coding",
    "largest": "largest output",
    "class-alpha": "its own rule",
    "validated": "classifier chosen on training data",
}


def number(value: float, signed: bool = False, digits: int = 1) -> str:
    """A figure with a true minus sign, and no sign on zero."""
    if isnan(value):
        return ABSENT
    size = f"{abs(value):.{digits}f}"
    return size if not float(size) else f"−{size}" if value < 0 else f"+{size}" if signed else size


def p_value(value: float) -> str:
    """Two digits near the usual threshold, and one far below it."""
    if isnan(value):
        return ABSENT
    return f"{value:.2g}" if value >= 1e-3 or not value else f"{value:.0e}".replace("e-0", "e-")


def interval(estimate: Estimate, signed: bool = False) -> str:
    """The interval in words, or nothing where there is none."""
    return "" if isnan(estimate.low) else f"{number(estimate.low, signed)} to {number(estimate.high, signed)}"


def per_cent(score: Measurement | None) -> str:
    """A score for use in a sentence."""
    return ABSENT if score is None else f"{number(100 * score.estimate.value)}%"


def gain_phrase(gain: Measurement) -> str:
    """A gain for use in a sentence."""
    points = in_points(gain.estimate)
    reach = interval(points, signed=True)
    return f"{number(points.value, signed=True)} points" + (f" (95% interval {reach})" if reach else "")


def estimate_cell(estimate: Estimate, signed: bool = False, partial: bool = False) -> Cell:
    """A figure in the units in which it is shown, above its interval."""
    tone = "" if not signed else "gain" if estimate.low > 0 else "loss" if estimate.high < 0 else ""
    return Cell(number(estimate.value, signed) + " †" * partial, interval(estimate, signed), estimate, tone)


def score_cell(found: Measurement | None, bare: bool = False) -> Cell:
    """A score in per cent; ``bare`` leaves out the interval."""
    if found is None:
        return Cell(ABSENT)
    points = in_points(found.estimate)
    return estimate_cell(Estimate(points.value) if bare else points, partial=found.partial)


def gain_cell(found: Measurement | None) -> Cell:
    """A gain in points."""
    return Cell(ABSENT) if found is None else estimate_cell(in_points(found.estimate), True, found.partial)


def p_cell(value: float) -> Cell:
    """A p-value."""
    return Cell(p_value(value), figure=Estimate(value))


def quoted_cell(value: float, text: str | None = None, signed: bool = False) -> Cell:
    """A published figure."""
    return Cell(number(value, signed) if text is None else text, figure=Estimate(value), tone="quoted")


def verdict_cell(verdict: str, detail: str = "") -> Cell:
    """A badge."""
    return Cell(verdict.replace("-", " "), detail, tone=verdict)


def bars(gains: Sequence[Estimate], published: Sequence[float] | None = None) -> list[Bar]:
    """Intervals on one common axis, which takes in zero and the published figures."""
    marks = [float("nan")] * len(gains) if published is None else published
    rows = [(gain.value, gain.low, gain.high, mark) for gain, mark in zip(gains, marks, strict=True)]
    ends = [-0.5, 0.5, *(value for row in rows for value in row if not isnan(value))]

    def place(value: float) -> float:
        return round(4 + 92 * (value - min(ends)) / (max(ends) - min(ends)), 1)

    return [Bar(place(0), *(None if isnan(value) else place(value) for value in row)) for row in rows]


def classifier_title(name: str) -> str:
    """``knn3`` as "3-NN", and so on."""
    neighbours = re.fullmatch(r"knn(\d+)", name)
    return f"{neighbours[1]}-NN" if neighbours else _CLASSIFIERS.get(name, name)


def count(n: int, noun: str, plural: str | None = None) -> str:
    """A number and its noun."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listing(items: Iterable[str]) -> str:
    """Items joined by commas, and "and" before the last."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def tally(items: Iterable[str], most: int = 4) -> str:
    """The commonest items, each with its count unless there is only one in all."""
    counts = Counter(items)
    if counts.total() == 1:
        return next(iter(counts))
    shown = [f"{item} ({n:,}×)" for item, n in counts.most_common(most)]
    return "; ".join(shown + [count(len(counts) - most, "other")] * (len(counts) > most))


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


def sentence(text: str) -> str:
    """Text that starts with a capital and ends with a stop. A leading Greek letter stays as it is."""
    text = text.strip()
    start = text[:1].upper() if text[:1].isascii() else text[:1]
    return start + text[1:] + "." * (text[-1:] not in ("", ".", "?", "!"))
