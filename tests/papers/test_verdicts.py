from pathlib import Path

import pytest

from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.papers.verdicts import RULE, verdict


@pytest.mark.parametrize(
    ("kind", "published", "measured", "expected"),
    [
        ("gain", 4, (3, 1, 5), "reproduced"),
        ("gain", 4, (9, 7, 11), "reproduced"),
        ("gain", 4, (2, 1, 3), "smaller"),
        ("gain", 4, (2, -1, 5), "inconclusive"),
        ("gain", 4, (1, -1, 3), "not-reproduced"),
        ("gain", 4, (-5, -8, -2), "not-reproduced"),
        ("gain", 4, (4,), "inconclusive"),
        ("p-value", 0.01, (2, 1, 3), "reproduced"),
        ("direction", float("nan"), (1, -1, 3), "inconclusive"),
        ("direction", float("nan"), (0, 0, 0), "not-reproduced"),
        ("accuracy", 88.1, (90.1, 90, 90.2), "reproduced"),
        ("accuracy", 88.1, (84, 78, 90), "inconclusive"),
        ("accuracy", 88.1, (84, 82, 86), "not-reproduced"),
        ("accuracy", 74.0, (94, 90, 98), "not-reproduced"),
        ("count", 11, (11, 7, 13), "reproduced"),
        ("count", 11, (9, 5, 12), "inconclusive"),
        ("count", 11, (4, 2, 8), "not-reproduced"),
        ("spread", 5.5, (6, 4, 8), "reproduced"),
        ("spread", 1.0, (13, 0.4, 21), "inconclusive"),
        ("spread", 5.5, (16, 9, 20), "not-reproduced"),
    ],
)
def test_the_rule(kind, published, measured, expected):
    assert verdict(kind, published, Estimate(*measured)) == expected


def test_the_manual_states_the_rule_as_the_report_does():
    manual = (Path(__file__).parents[2] / "docs/verdicts.md").read_text("utf-8")
    for kind, name, condition in RULE:
        assert f"| {kind} | `{name}` | {condition} |" in manual
