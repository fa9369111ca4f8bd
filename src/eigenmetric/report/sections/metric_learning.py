"""The plain answer for an experiment: does metric learning help?"""

from eigenmetric.evaluation.candidates import ALIGNED
from eigenmetric.evaluation.scoreboard import MAJORITY
from eigenmetric.notes import counted
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Row, Section, Table, Text
from eigenmetric.report.study.headline import inflation
from eigenmetric.report.tasks import ReportedStudy, ReportedTask
from eigenmetric.report.wording import gain_phrase, score_cell, score_phrase


def of_study(study: ReportedStudy) -> Section:
    blocks = [inflation(study), *_answer(study)]
    return Section("Does metric learning help?", [*blocks, _table(study, "answer")])


def of_experiment(task: ReportedTask) -> Section:
    """The first screen of an experiment that the papers do not have."""
    learning, question, blocks = task.summary.learning, "Does metric learning help", _answer(task)
    if learning.verdict == "not testable" and len(task.main_candidates()) > 1:
        blocks = [Text(_best(task), "answer"), Text(f"{question}? {_verdict(task)}")]
        question = "Which method does best"
    for candidate, score in list(task.ranked(ALIGNED).items())[:1]:
        aligned = (
            f"These scores are without alignment. When each {task.experiment.domain} is first aligned to a "
            f"common reference using its unlabelled samples, {task.results.phrase(candidate)} scores best: "
            f"{score_phrase(score)}."
        )
        blocks.append(Text(aligned))
    if learning.is_at_chance:
        rate = score_phrase(task.score(MAJORITY))
        warning = f"No method is clearly better than always predicting the most common class ({rate})."
        blocks.append(Text(warning, "warning"))
    blocks.append(Text(task.experiment.info.caveat))
    return Section(f"{question} on {task.phrase}?", [*blocks, _table(task, "answer")])


def in_brief(task: ReportedTask) -> list[str]:
    """The same answer, for the terminal."""
    is_tested = task.summary.learning.verdict != "not testable"
    answer = f"Does metric learning help on {task.phrase}? {_verdict(task)}" if is_tested else _best(task)
    return list(filter(None, [answer, task.experiment.info.caveat]))


def external_methods(tasks: list[ReportedTask]) -> Section:
    """A user's own methods beside all the others, for tasks whose answer is about something else."""
    blocks: list[Block] = [
        Section(task.title, [_table(task, "outside")])
        for task in tasks
        if any(task.results.methods[one.method].is_external for one in task.main_candidates())
    ]
    return Section("Your methods", blocks)


def _table(task: ReportedTask, stem: str) -> Table:
    """The main candidates' scores, each with its gain over no learning."""
    gains = {one: gain for one in task.main_candidates() if (gain := task.learning_gain(one))}
    estimates = [wording.shown(gain) for gain in gains.values()]
    bars = dict(
        zip(gains, wording.bars(estimates, least=0.5 if task.scorer.is_share else 1e-300), strict=True)
    )
    rows: list[Row] = [
        [
            task.row_title(one),
            score_cell(task.score(one)),
            wording.gain_cell(gains.get(one)),
            bars.get(one, ""),
        ]
        for one in task.main_candidates()
    ]
    chance = score_cell(task.score(MAJORITY), bare=True)
    rows.append([task.experiment.design.problem.dummy_title, chance, wording.ABSENT, ""])
    header = ["Method", task.scorer.title.capitalize(), "Gain", "Gain against zero"]
    note = f"{task.design_sentence} {task.gain_note}"
    return task.table(stem, task.gain_caption, header, rows, note, cards=True)


def _answer(task: ReportedTask) -> list[Block]:
    learning = task.summary.learning
    if learning.verdict in ("yes", "perhaps") and learning.best_unlearned == next(iter(task.ranked())):
        # A gain for one classifier says little if another does better without learning.
        return [Text(f"{_verdict(task)} But {_best(task)}", "answer")]
    return [Text(_verdict(task), "answer"), Text(_best(task))]


def _verdict(task: ReportedTask) -> str:
    learning, results, measure = task.summary.learning, task.results, task.scorer.title
    if (candidate := learning.candidate) is None or (gain := task.learning_gain(candidate)) is None:
        alike = ", on the same training samples" if task.experiment.training_limits else ""
        return f"This run cannot tell: no classifier ran both with and without a learned metric{alike}."
    before = task.score(task.scoreboard.baseline(candidate.classifier), on=candidate)
    baseline = "for the baseline" if task.experiment.info.sole_baseline else "without metric learning"
    change = (
        f"the {measure} is {score_phrase(task.score(candidate))} for {results.phrase(candidate)} and "
        f"{score_phrase(before)} {baseline}: {gain_phrase(gain)}"
    )
    comparisons = counted(learning.n_comparisons, "comparison")
    return {
        "yes": f"Yes. {wording.sentence(change)}",
        "perhaps": (
            f"Perhaps. {wording.sentence(change)} This is the best of {comparisons}, so it may be due to "
            "chance."
        ),
        "no": f"No: every learned metric does worse than no learning. At best, {change}.",
        "no change": f"Not measurably. No learned metric improves the {measure}.",
        "not measurably": f"Not measurably. At best, {change}.",
    }[learning.verdict]


def _best(task: ReportedTask) -> str:
    """The best of all, against the best that learns no metric."""
    if not (ranked := task.ranked()):
        return ""
    best, unlearned, phrase = next(iter(ranked)), task.summary.learning.best_unlearned, task.results.phrase
    score = score_phrase(ranked[best])
    if best == unlearned:
        return f"{phrase(best)}, which learns no metric, scores best: {score}."
    text = (
        f"{phrase(best)} scores best: {score}. That score is a little optimistic, because it was picked as "
        "the best of several."
    )
    if unlearned and not task.experiment.trained_alike(best, unlearned):
        text += (
            f" The best method without a learned metric, {phrase(unlearned)}, was trained on different "
            "samples, so the two cannot be compared."
        )
    elif unlearned and (lead := task.gain(best, unlearned)):
        text += (
            f" The method is {'clearly' if lead.estimate.sign > 0 else 'not clearly'} ahead of the best one "
            f"without a learned metric, {phrase(unlearned)} at {score_phrase(ranked[unlearned])}: "
            f"{gain_phrase(lead)}."
        )
    return text
