"""The plain answer for the demo or a user's data: does metric learning help?"""

from eigenmetric.evaluation.claims import in_points
from eigenmetric.evaluation.outcomes import MAJORITY, Measurement, Outcomes, Run
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Row, Section, Table, Text
from eigenmetric.report.evidence import UNLEARNED, Evidence, main_measure, main_runs
from eigenmetric.report.sections.details import design
from eigenmetric.report.wording import MEASURES, classifier_title, count, gain_phrase, per_cent, sentence

LEVEL = 0.05


def section(evidence: Evidence, name: str, task: str | None) -> Section:
    """The answer, the table behind it, and the model that was saved."""
    outcomes = evidence.outcomes[name]
    measure = main_measure(outcomes, task)
    scores = {
        run: found for run in main_runs(outcomes, task) if (found := outcomes.score(run, task, measure))
    }
    gains = {
        run: gain
        for run in scores
        if run.method not in UNLEARNED
        and (baseline := outcomes.baseline(run.classifier))
        and baseline.classifier == run.classifier
        and (gain := outcomes.gain(run, baseline, task, measure))
    }
    ranked = sorted(scores, key=lambda run: (scores[run].partial, -scores[run].estimate.value))
    answer = _answer(evidence, outcomes, task, gains)
    lead = _lead(evidence, outcomes, task, ranked)
    if ranked and ranked[0].method in UNLEARNED and answer.startswith(("Yes", "Perhaps")):
        # A gain for one classifier says little if another does better without learning.
        answer, lead = f"{answer} But {lead}", ""
    blocks: list[Block] = [Text(answer, "answer"), Text(lead)]
    margin = outcomes.gain(ranked[0], MAJORITY, task, measure) if ranked else None
    if margin and not margin.estimate.low > 0:
        rate = per_cent(outcomes.score(MAJORITY, task, measure))
        blocks.append(
            Text(f"No method is clearly above always naming the commonest class ({rate}).", "warning")
        )
    blocks.append(_table(evidence, name, task, scores))
    if choice := outcomes.experiment.choice:
        saved = evidence.run(Run(choice["method"], choice["classifier"]))
        blocks.append(Text(f"Saved as model.npz: {saved}. {sentence(choice.get('reason') or '')}".strip()))
    place = "the demo data" if name == "demo" else evidence.experiment(name, task)
    return Section(f"Does metric learning help on {place}?", blocks)


def _answer(evidence: Evidence, outcomes: Outcomes, task: str | None, gains: dict[Run, Measurement]) -> str:
    if not gains:
        return "This run cannot tell: no classifier ran both with and without a learned metric."
    # The best of several gains is being picked, so Bonferroni's correction decides what counts as clear.
    clear = [
        run
        for run, gain in gains.items()
        if gain.estimate.value > 0 and gain.estimate.p_value * len(gains) < LEVEL
    ]
    run = max(clear or gains, key=lambda run: gains[run].estimate.value)
    gain, measure = gains[run], main_measure(outcomes, task)
    before = outcomes.score(outcomes.baseline(run.classifier), task, measure, on=run)
    change = (
        f"{evidence.method(run.method)} takes {classifier_title(run.classifier)} {MEASURES[measure]} from "
        f"{per_cent(before)} to {per_cent(outcomes.score(run, task, measure))}: {gain_phrase(gain)}"
    )
    if clear:
        return f"Yes. {change}."
    if gain.estimate.low > 0:
        return f"Perhaps. {change}. As the best of {count(len(gains), 'comparison')}, that may be chance."
    if all(other.estimate.high < 0 for other in gains.values()):
        return f"No: every learned metric does worse than none. At best, {change}."
    if abs(gain.estimate.value) < 1e-9:
        return f"Not measurably. No learned metric raises the {MEASURES[measure]} of its classifier."
    return f"Not measurably. At best, {change}."


def _lead(evidence: Evidence, outcomes: Outcomes, task: str | None, ranked: list[Run]) -> str:
    """The best of all, against the best that learns no metric."""
    if not ranked:
        return ""
    measure = main_measure(outcomes, task)
    best, plain = ranked[0], next((run for run in ranked if run.method in UNLEARNED), None)
    score = per_cent(outcomes.score(best, task, measure))
    if best == plain:
        return f"{_named(evidence, best)}, which learns no metric, scores highest: {score}."
    text = f"{_named(evidence, best)} scores highest: {score}, a little optimistic as the best of several."
    if plain and (lead := outcomes.gain(best, plain, task, measure)):
        text += (
            f" It is {'clearly' if lead.estimate.low > 0 else 'not clearly'} ahead of the best without a "
            f"learned metric, {_named(evidence, plain)} at {per_cent(outcomes.score(plain, task, measure))}: "
            f"{gain_phrase(lead)}."
        )
    return text


def _named(evidence: Evidence, run: Run) -> str:
    return evidence.run(run, joint=" with ")


def _table(evidence: Evidence, name: str, task: str | None, scores: dict[Run, Measurement]) -> Table:
    outcomes = evidence.outcomes[name]
    measure = main_measure(outcomes, task)
    gains = {}
    for run in scores:
        baseline = outcomes.baseline(run.classifier)
        if run != baseline and (gain := outcomes.gain(run, baseline, task, measure)):
            gains[run] = gain
    bars = dict(zip(gains, wording.bars([in_points(gain.estimate) for gain in gains.values()]), strict=True))
    rows: list[Row] = [
        [
            evidence.row_title(name, run),
            wording.score_cell(score),
            wording.gain_cell(gains.get(run)),
            bars.get(run, ""),
        ]
        for run, score in scores.items()
    ]
    rows.append(
        ["Always the commonest class", wording.score_cell(outcomes.score(MAJORITY, task, measure), True)]
    )
    rows[-1] += [wording.ABSENT, ""]
    return Table(
        name,
        "answer" if len(outcomes.views) == 1 else f"answer-{task}",
        f"{MEASURES[measure].capitalize()} in per cent and gain in points, with 95% intervals",
        ["Method", MEASURES[measure].capitalize(), "Gain", "Gain against zero"],
        rows,
        f"{design(outcomes)} {evidence.gain_note(name)}",
        cards=True,
    )
