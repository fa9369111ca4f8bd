"""The plain answer for an experiment: does metric learning help?"""

from eigenmetric.evaluation.candidates import ALIGNED, Candidate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.outcomes import MAJORITY, Measurement, Outcomes
from eigenmetric.notes import counted
from eigenmetric.report import wording
from eigenmetric.report.assessment import Assessment
from eigenmetric.report.blocks import Block, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.sections.details import design
from eigenmetric.report.wording import gain_phrase, score_phrase

LEVEL = 0.05


def sections(evidence: Evidence) -> list[Block]:
    """An answer for each experiment that has none elsewhere."""
    return [
        _section(evidence, name, task)
        for name, task in evidence.views()
        if name not in evidence.answered and name not in evidence.studies
    ]


def of_studies(evidence: Evidence) -> list[Block]:
    """The same for a user's data, whose report opens with another question."""
    return [_section(evidence, study.name, study.task) for study in evidence.studies.values()]


def _section(evidence: Evidence, name: str, task: str | None) -> Section:
    """The answer, and the table behind it."""
    outcomes, measure = evidence.outcomes[name], evidence.measure(name)
    best_first = evidence.ranked(name, task)
    ranked, scores = list(best_first), {one: best_first[one] for one in evidence.main_candidates(name, task)}
    gains = {
        candidate: gain
        for candidate in scores
        if evidence.learns_metric(candidate.method)
        and (baseline := outcomes.baseline(candidate.classifier))
        and candidate != baseline
        and (baseline.classifier == candidate.classifier or outcomes.experiment.info.sole_baseline)
        and (gain := outcomes.gain(candidate, baseline, task, measure))
    }
    answer = _answer(evidence, outcomes, task, gains)
    lead = _lead(evidence, outcomes, task, ranked)
    if ranked and not evidence.learns_metric(ranked[0].method) and answer.startswith(("Yes", "Perhaps")):
        # A gain for one classifier says little if another does better without learning.
        answer, lead = f"{answer} But {lead}", ""
    blocks: list[Block] = [Text(answer, "answer"), Text(lead)]
    if study := evidence.studies.get(name):
        blocks += [*_doubts(study), table(evidence, name, task, scores, "answer")]
        return Section("Does metric learning help?", blocks)
    question = "Does metric learning help"
    if not gains and len(ranked) > 1:
        blocks = [Text(lead, "answer"), Text(f"Does metric learning help? {answer}")]
        question = "Which method does best"
    blocks += aligned_in_brief(evidence, name, task)
    margin = outcomes.gain(ranked[0], MAJORITY, task, measure) if ranked else None
    if margin and not margin.estimate.low > 0:
        rate = score_phrase(outcomes.score(MAJORITY, task, measure))
        blocks.append(
            Text(f"No method is clearly above always naming the commonest class ({rate}).", "warning")
        )
    blocks.append(table(evidence, name, task, scores, "answer"))
    return Section(f"{question} on {evidence.place(name, task)}?", blocks)


def aligned_in_brief(evidence: Evidence, name: str, task: str | None) -> list[Block]:
    """The best aligned score, if there is one. A later section has them all."""
    return [
        Text(
            "These scores are of the samples as given. "
            f"With each {evidence.results.experiments[name].domain} aligned by "
            f"its unlabelled samples, the best is {wording.score_phrase(score)}, "
            f"by {_named(evidence, candidate)}."
        )
        for candidate, score in list(evidence.ranked(name, task, ALIGNED).items())[:1]
    ]


def _doubts(study: Assessment) -> list[Block]:
    if names := wording.joined(check.name for check in study.examination.confounds):
        return [Text(f"A method can raise these scores just by recognising {names}.", "warning")]
    return []


def _answer(
    evidence: Evidence, outcomes: Outcomes, task: str | None, gains: dict[Candidate, Measurement]
) -> str:
    if not gains:
        return "This run cannot tell: no classifier ran both with and without a learned metric."
    # The best of several gains is being picked, so Bonferroni's correction decides what counts as clear.
    clear = [
        candidate
        for candidate, gain in gains.items()
        if gain.estimate.value > 0 and gain.estimate.p_value * len(gains) < LEVEL
    ]
    candidate = max(clear or gains, key=lambda candidate: gains[candidate].estimate.value)
    gain, measure = gains[candidate], outcomes.experiment.measure
    before = outcomes.score(outcomes.baseline(candidate.classifier), task, measure, on=candidate)
    changed = f"{evidence.method(candidate.method)} takes {evidence.classifier(candidate.classifier)}"
    if outcomes.experiment.info.sole_baseline:
        changed = f"{_named(evidence, candidate)} takes the baseline's"
    change = (
        f"{changed} {SCORERS[measure].title} from {score_phrase(before)} to "
        f"{score_phrase(outcomes.score(candidate, task, measure))}: {gain_phrase(gain)}"
    )
    if clear:
        return f"Yes. {change}."
    if gain.estimate.low > 0:
        return f"Perhaps. {change}. As the best of {counted(len(gains), 'comparison')}, that may be chance."
    if all(other.estimate.high < 0 for other in gains.values()):
        return f"No: every learned metric does worse than none. At best, {change}."
    if abs(gain.estimate.value) < 1e-9:
        return f"Not measurably. No learned metric improves the {SCORERS[measure].title}."
    return f"Not measurably. At best, {change}."


def _lead(evidence: Evidence, outcomes: Outcomes, task: str | None, ranked: list[Candidate]) -> str:
    """The best of all, against the best that learns no metric."""
    if not ranked:
        return ""
    measure = outcomes.experiment.measure
    best, plain = (
        ranked[0],
        next((candidate for candidate in ranked if not evidence.learns_metric(candidate.method)), None),
    )
    score = score_phrase(outcomes.score(best, task, measure))
    if best == plain:
        return f"{_named(evidence, best)}, which learns no metric, scores best: {score}."
    text = f"{_named(evidence, best)} scores best: {score}, a little optimistic as the best of several."
    if plain and (lead := outcomes.gain(best, plain, task, measure)):
        text += (
            f" It is {'clearly' if lead.estimate.low > 0 else 'not clearly'} ahead of the best without a "
            f"learned metric, {_named(evidence, plain)} at "
            f"{score_phrase(outcomes.score(plain, task, measure))}: {gain_phrase(lead)}."
        )
    return text


def _named(evidence: Evidence, candidate: Candidate) -> str:
    return evidence.title(candidate, joint=" with ")


def table(
    evidence: Evidence, name: str, task: str | None, scores: dict[Candidate, Measurement], stem: str
) -> Table:
    """Some scores, each with its gain over no learning."""
    outcomes = evidence.outcomes[name]
    measure = outcomes.experiment.measure
    gains = {}
    for candidate in scores:
        baseline = outcomes.baseline(candidate.classifier)
        if candidate != baseline and (gain := outcomes.gain(candidate, baseline, task, measure)):
            gains[candidate] = gain
    estimates = [wording.shown(gain) for gain in gains.values()]
    least = 0.5 if SCORERS[measure].is_share else 1e-300
    bars = dict(zip(gains, wording.bars(estimates, least=least), strict=True))
    rows: list[Row] = [
        [
            evidence.row_title(name, task, candidate),
            wording.score_cell(score),
            wording.gain_cell(gains.get(candidate)),
            bars.get(candidate, ""),
        ]
        for candidate, score in scores.items()
    ]
    rows.append(
        [
            evidence.problem(name).dummy_title,
            wording.score_cell(outcomes.score(MAJORITY, task, measure), True),
        ]
    )
    rows[-1] += [wording.ABSENT, ""]
    return Table(
        name,
        evidence.file_name(stem, name, task),
        f"{SCORERS[measure].title.capitalize()} {evidence.unit(name)} and gain {evidence.gain_unit(name)}, "
        "with 95% intervals",
        ["Method", SCORERS[measure].title.capitalize(), "Gain", "Gain against zero"],
        rows,
        f"{design(outcomes)} {evidence.gain_note(name)}",
        cards=True,
    )
