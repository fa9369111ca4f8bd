"""The rule that turns a measurement into a verdict. It is the same for every claim."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from eigenmetric.evaluation.estimate import Estimate

ClaimKind = Literal["gain", "direction", "p-value", "accuracy", "count", "spread"]
VERDICTS = ["reproduced", "smaller", "inconclusive", "not-reproduced", "not-testable"]
MARGIN = 2.0
"""How many points an accuracy may lie from the published one."""
FACTOR = 1.5
"""And by what factor a standard deviation."""

BOTH_WAYS = (
    "A figure that is a mean over pairs or splits is judged in two ways. The first is the paper's own: the "
    "mean, with a plain paired t-test. The second takes the typical value, which is the median of the means "
    "of every two pairs or splits, with Wilcoxon's signed-rank test. One outlier cannot drag that value. We "
    "added the second way after we had seen the results. A figure of α-CML is also judged in every draw. "
    "Unless both ways and all draws agree, the verdict is inconclusive."
)
RULE = [
    ("A gain", "reproduced", "The interval lies above zero and reaches the published gain."),
    ("A gain", "smaller", "The interval lies above zero, but wholly below the published gain."),
    ("A gain", "inconclusive", "The interval holds both zero and the published gain."),
    ("A gain", "not-reproduced", "The interval shows no gain, and lies wholly below the published one."),
    ("A p-value, or “better”", "reproduced", "The interval of the gain lies above zero."),
    ("A p-value, or “better”", "inconclusive", "The interval of the gain holds zero."),
    ("A p-value, or “better”", "not-reproduced", "No part of the interval of the gain lies above zero."),
    ("An accuracy", "reproduced", f"It is within {MARGIN:g} points of the published one."),
    ("An accuracy", "inconclusive", "It is further off, but the interval holds the published one."),
    ("An accuracy", "not-reproduced", "It is further off, higher or lower, and the interval excludes it."),
    ("A count of pairs", "reproduced", "It is at least the published count."),
    ("A count of pairs", "inconclusive", "It is lower, but the interval reaches the published count."),
    ("A count of pairs", "not-reproduced", "The interval lies wholly below the published count."),
    ("A standard deviation", "reproduced", f"It is within a factor of {FACTOR:g} of the published one."),
    ("A standard deviation", "inconclusive", "It is further off, but the interval holds the published one."),
    ("A standard deviation", "not-reproduced", "It is further off, and the interval excludes it."),
    (
        "Any figure",
        "not-testable",
        "The run lacks the experiment, the method or the paper's data, or the paper only quotes the figure. "
        "What could be measured is still shown.",
    ),
]


def verdict(kind: ClaimKind, published: float, measured: Estimate) -> str:
    """Apply ``RULE``. Figures are in the paper's units; for a p-value, ``measured`` is the gain it tests."""
    value, low, high = measured.value, measured.low, measured.high
    if np.isnan(low):
        return "inconclusive"
    covered = low <= published <= high
    if kind == "gain" and low > 0:
        return "reproduced" if high >= published else "smaller"
    if kind in ("direction", "p-value"):
        return "reproduced" if low > 0 else "inconclusive" if high > 0 else "not-reproduced"
    if (
        (kind == "accuracy" and abs(value - published) <= MARGIN + 1e-9)
        or (kind == "count" and value >= published)
        or (kind == "spread" and published / FACTOR <= value <= published * FACTOR)
    ):
        return "reproduced"
    return "inconclusive" if covered else "not-reproduced"


def agreed(verdicts: Iterable[str]) -> str:
    """The one that all give, or else "inconclusive"."""
    return distinct.pop() if len(distinct := set(verdicts)) == 1 else "inconclusive"
