"""The rule that says whether metric learning helps."""

from eigenmetric.evaluation.candidates import Candidate, MethodInfo
from eigenmetric.evaluation.estimate import Estimate
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.evaluation.statistics.paired import PairedPredictions
from eigenmetric.evaluation.summary import LearningEffect, LearningVerdict

_LEVEL = 0.05


def learning_effect(
    paired: PairedPredictions, task: str | None, methods: dict[str, MethodInfo]
) -> LearningEffect:
    """A gain counts if it is over the same classifier, or over the experiment's sole baseline.

    The two must have had the same training samples.
    """
    gains = {
        candidate: gain.estimate
        for candidate in paired.main_candidates(task)
        if methods[candidate.method].learns_metric
        and (baseline := paired.baseline(candidate.classifier))
        and candidate != baseline
        and paired.experiment.trained_alike(candidate, baseline)
        and (baseline.classifier == candidate.classifier or paired.experiment.info.sole_baseline)
        and (gain := paired.gain(candidate, baseline, task))
    }
    ranked = list(paired.ranked(task))
    unlearned = next((one for one in ranked if not methods[one.method].learns_metric), None)
    margin = None
    if ranked:
        paired.gain(ranked[0], unlearned, task)
        margin = paired.gain(ranked[0], MAJORITY, task)
    is_at_chance = margin is not None and margin.estimate.sign < 1
    return LearningEffect(*_verdict(gains), len(gains), unlearned, is_at_chance)


def _verdict(gains: dict[Candidate, Estimate]) -> tuple[LearningVerdict, Candidate | None]:
    if not gains:
        return "not testable", None
    # The best of several gains is being picked, so Bonferroni's correction decides what counts as clear.
    clear = [one for one, gain in gains.items() if gain.value > 0 and gain.p_value * len(gains) < _LEVEL]
    best = max(clear or gains, key=lambda one: gains[one].value)
    if clear:
        return "yes", best
    if gains[best].sign > 0:
        return "perhaps", best
    if all(gain.sign < 0 for gain in gains.values()):
        return "no", best
    return "no change" if abs(gains[best].value) < 1e-9 else "not measurably", best
