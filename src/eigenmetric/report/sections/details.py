"""Each experiment in full: its data, all scores, fitting times and searches."""

from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.results import Results
from eigenmetric.evaluation.scoreboard import GROUP_MAJORITY, MAJORITY
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.report import pictures, wording
from eigenmetric.report.blocks import Block, Figure, Points, Row, Section, Table, Text
from eigenmetric.report.sections import fitting, variants
from eigenmetric.report.tasks import ReportedTask, tasks_of
from eigenmetric.report.wording import ABSENT, number_cell, score_cell

_ACCURACIES = "accuracy", "balanced_accuracy"
_TIMES = "Learner's time", "Classifier's time"
_TIMES_NOTE = "Times are median CPU times per fold, including any hyperparameter search."


def section(results: Results) -> Section:
    """One part an experiment, folded away where there are several."""
    parts = {name: _experiment(results, name) for name in results.summaries}
    if len(parts) == 1:
        return Section("The experiment in full", next(iter(parts.values())))
    folded: list[Block] = [
        Section(results.experiment_title(name), part, folded=True) for name, part in parts.items()
    ]
    return Section("Each experiment in full", folded)


def dummy_rules(task: ReportedTask) -> dict[str, Candidate]:
    """The guesses that ignore the matrices, by their titles."""
    sites = {"Site only": GROUP_MAJORITY} if task.experiment.design.groups_are_sites else {}
    return {"Majority class": MAJORITY} | sites


def _experiment(results: Results, name: str) -> list[Block]:
    tasks = tasks_of(results, name)
    tables = _other_measures if results.summaries[name].study else _scores, _within_sites, _neighbours
    return [
        Section("Data", _data(tasks[0])),
        Section("Scores and fitting times", [table(task) for table in tables for task in tasks]),
        Section("Variants", [variants.named(task) for task in tasks]),
        Section("What was learned", [*fitting.powers(results, name), *fitting.convergence(results, name)]),
        Section("Hyperparameter searches", fitting.searches(results, name)),
        Section("Warnings", fitting.warnings(results, name)),
    ]


def _data(task: ReportedTask) -> list[Block]:
    experiment = task.experiment
    strips = [one for one in (experiment.examples, experiment.example_matrices) if len(one.samples)]
    if len(strips) == 2 and strips[0].kind == strips[1].kind:
        strips.pop()
    blocks: list[Block] = [Text(task.design_sentence)]
    if strips:
        caption = "Randomly chosen example samples, with their labels."
        if strips[-1].kind == "matrix":
            caption += " Matrices are scaled to a unit diagonal: darker red is higher, and blue is negative."
        blocks.append(Figure(task.folder, "samples", caption, pictures.sample_strips(strips)))
    recipes = [
        (f"Task {key}" if len(experiment.descriptors) > 1 else "", descriptor.sentence())
        for key, descriptor in experiment.descriptors.items()
    ]
    return [*blocks, Points([*recipes, *(("", wording.sentence(note)) for note in experiment.notes)])]


def _scores(task: ReportedTask) -> Table:
    rows: list[Row] = []
    for candidate in task.main_candidates():
        gain = task.learning_gain(candidate)
        rows.append(
            [
                task.row_title(candidate),
                *(score_cell(task.score(candidate, one)) for one in _ACCURACIES),
                wording.gain_cell(gain),
                wording.p_cell(gain.estimate.p_value) if gain else ABSENT,
                *fitting.times(task, candidate),
            ]
        )
    for title, rule in dummy_rules(task).items():
        rows.append([title, *(score_cell(task.score(rule, one), True) for one in _ACCURACIES), *[""] * 4])
    caption = f"{task.title}: scores {task.unit} and gains {task.gain_unit}, with 95% intervals"
    titles = [SCORERS[one].title.capitalize() for one in _ACCURACIES]
    header = ["Method", *titles, f"Gain in {task.scorer.title}", "p", *_TIMES]
    return task.table("scores", caption, header, rows, f"{task.gain_note} {_TIMES_NOTE}".strip())


def _other_measures(task: ReportedTask) -> Table:
    """What a study's table of methods leaves out."""
    rows: list[Row] = []
    for candidate, means in task.summary.split_means.items():
        cells = [
            number_cell(100 * mean) if SCORERS[measure].is_share else number_cell(mean, digits=2)
            for measure, mean in means.items()
        ]
        rows.append([task.results.title(candidate), *cells, *fitting.times(task, candidate)])
    scorers = [SCORERS[measure] for measure in task.experiment.design.problem.other_measures]
    titles = [wording.capital(one.title) + (", %" if one.is_share else "") for one in scorers]
    caption = "Other measures, as means over the splits"
    return task.table("scores", caption, ["Method", *titles, *_TIMES], rows, _TIMES_NOTE)


def _within_sites(task: ReportedTask) -> Table:
    """A pooled score can rise just by telling the sites apart."""
    rows: list[Row] = [
        [task.results.title(candidate), wording.estimate_cell(found.estimate.in_points())]
        for candidate in task.main_candidates()
        if (found := task.summary.within_sites.get(candidate))
    ]
    measure = "balanced accuracy" if task.scorer.is_share else "correlation with the label"
    caption = f"{task.title}: {measure} in per cent within the sites, with 95% intervals"
    note = "Recognising the site cannot raise these scores. Sites with only one class are left out."
    return task.table("within-sites", caption, ["Method", "Within sites"], rows, note)


def _neighbours(task: ReportedTask) -> Table:
    n_neighbors = task.scoreboard.n_neighbors
    candidates = [
        one
        for one in task.scoreboard.candidates
        if one.classifier in n_neighbors and one.variant == UNVARIED and task.score(one)
    ]
    classifiers = sorted({one.classifier for one in candidates}, key=n_neighbors.__getitem__)
    rows: list[Row] = [
        [
            task.results.method_title(method),
            *(score_cell(task.score(Candidate(method, k), "accuracy"), True) for k in classifiers),
        ]
        for method in dict.fromkeys(one.method for one in candidates)
    ]
    rates = " ".join(
        f"{title}: {wording.score_phrase(task.score(rule, 'accuracy'))}."
        for title, rule in dummy_rules(task).items()
    )
    caption = f"{task.title}: accuracy in per cent by the number of neighbours"
    header = ["Method", *map(task.results.classifier_title, classifiers)]
    return task.table("neighbours", caption, header, rows if len(classifiers) > 1 else [], rates)
