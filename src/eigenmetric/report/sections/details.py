"""Each experiment in full: its data, all scores, fitting times and searches."""

from eigenmetric.evaluation.outcomes import GROUP_MAJORITY, MAJORITY, Outcomes, Run
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.report import pictures, wording
from eigenmetric.report.blocks import Block, Figure, Points, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence, is_adhd, is_knn, main_measure, main_runs
from eigenmetric.report.sections import fitting, variants
from eigenmetric.report.wording import ABSENT, MEASURES, count, score_cell

_PROTOCOLS = {
    "given": "the split that comes with the data",
    "folds": "cross-validation",
    "group-folds": "cross-validation that holds out whole groups",
    "leave-one-out": "leave-one-out, learning anew for each sample",
    "leave-group-out": "leaving out one group at a time",
    "random": "random splits",
    "per-class": "random splits with a fixed number of training samples a class",
    "train-groups": "a fixed choice of training groups",
    "random-groups": "random choices of training groups",
    "group-combinations": "every choice of training groups",
}


def section(evidence: Evidence) -> Section:
    """One part an experiment, folded away where there are several."""
    parts = {name: _experiment(evidence, name) for name in evidence.public | evidence.outcomes}
    readings = [] if evidence.findings else variants.readings(evidence, public=False)
    blocks: list[Block] = [
        Section(evidence.experiment(name), part, folded=True) for name, part in parts.items()
    ]
    if len(parts) == 1:
        (blocks,) = parts.values()
    title = "The experiment in full" if len(parts) == 1 else "Each experiment in full"
    return Section(title, [*blocks, Section("Other readings of Algorithm 1", readings)])


def design(outcomes: Outcomes) -> str:
    """What was tested and how, in a sentence or two."""
    protocol, task = outcomes.experiment.protocol, outcomes.views[0]
    text = f"{count(outcomes.n_samples, 'sample')} of {count(len(outcomes.classes), 'class', 'classes')}"
    text += f", in {count(len(outcomes.tasks), 'pair')} of classes," * outcomes.is_pairs
    text += f" were tested by {_PROTOCOLS.get(protocol, protocol)}"
    text += f" ({len(outcomes.splits)} splits)." if len(outcomes.splits) > 1 else "."
    if found := outcomes.score(MAJORITY, task):
        text += f" Intervals rest on {count(found.n_units, found.unit)}."
    return text


def _experiment(evidence: Evidence, name: str) -> list[Block]:
    outcomes = evidence.outcomes[name]
    experiment = outcomes.experiment
    strips = [samples for samples in (experiment.examples, experiment.example_matrices) if len(samples.items)]
    if len(strips) == 2 and strips[0].kind == strips[1].kind:
        strips.pop()
    data: list[Block] = [Text(design(outcomes))]
    if strips:
        caption = "Samples drawn by a fixed seed, under their labels."
        if strips[-1].kind == "matrix":
            caption += " Matrices are scaled to a unit diagonal: darker red is higher, and blue is negative."
        data.append(Figure(name, "samples", caption, pictures.sample_strips(strips)))
    recipes = [
        (f"Task {key}" * (len(experiment.descriptors) > 1), Descriptor(**settings).sentence())
        for key, settings in experiment.descriptors.items()
    ]
    data.append(Points([*recipes, *(("", wording.sentence(note)) for note in experiment.notes)]))
    scores: list[Block] = [_scores(evidence, name, task) for task in outcomes.views]
    scores += [_neighbours(evidence, name, task) for task in outcomes.views]
    return [
        Section("Data", data),
        Section("Scores and fitting times", scores),
        Section("What was learned", fitting.learned(evidence, name)),
        Section("Searches", fitting.searches(evidence, name)),
        Section("Warnings", fitting.warnings(evidence, name)),
    ]


def _file(outcomes: Outcomes, stem: str, task: str | None) -> str:
    return stem if len(outcomes.views) == 1 else f"{stem}-{task}"


def _rules(outcomes: Outcomes) -> dict[str, Run]:
    return {"Majority class": MAJORITY, **({"Site only": GROUP_MAJORITY} if is_adhd(outcomes) else {})}


def _scores(evidence: Evidence, name: str, task: str | None) -> Table:
    outcomes = evidence.outcomes[name]
    measure, shown = main_measure(outcomes, task), ["accuracy", "balanced_accuracy"]
    rows: list[Row] = []
    for run in main_runs(outcomes, task):
        baseline = outcomes.baseline(run.classifier)
        gain = None if run == baseline else outcomes.gain(run, baseline, task, measure)
        rows.append(
            [
                evidence.row_title(name, run),
                *(score_cell(outcomes.score(run, task, one)) for one in shown),
                wording.gain_cell(gain),
                wording.p_cell(gain.estimate.p_value) if gain else ABSENT,
                *fitting.times(evidence, name, task, run),
            ]
        )
    for title, rule in _rules(outcomes).items():
        rows.append([title, *(score_cell(outcomes.score(rule, task, one), True) for one in shown), *[""] * 4])
    return Table(
        name,
        _file(outcomes, "scores", task),
        f"{evidence.experiment(name, task)}: scores in per cent and gains in points, with 95% intervals",
        [
            "Method",
            "Accuracy",
            "Balanced accuracy",
            f"Gain in {MEASURES[measure]}",
            "p",
            "Learner's time",
            "Classifier's time",
        ],
        rows,
        f"{evidence.gain_note(name)} Times are median CPU times for a fold, with any search.".strip(),
    )


def _neighbours(evidence: Evidence, name: str, task: str | None) -> Table:
    outcomes = evidence.outcomes[name]
    runs = [
        run
        for run in outcomes.runs
        if is_knn(run) and run.variant == "default" and outcomes.n_rows(run, task)
    ]
    rules = sorted({run.classifier for run in runs}, key=lambda rule: (len(rule), rule))
    rows: list[Row] = [
        [evidence.method(method), *(score_cell(outcomes.score(Run(method, k), task), True) for k in rules)]
        for method in dict.fromkeys(run.method for run in runs)
    ]
    rates = [
        f"{title}: {wording.per_cent(outcomes.score(rule, task))}."
        for title, rule in _rules(outcomes).items()
    ]
    return Table(
        name,
        _file(outcomes, "neighbours", task),
        f"{evidence.experiment(name, task)}: accuracy in per cent by the number of neighbours",
        ["Method", *map(wording.classifier_title, rules)],
        rows if len(rules) > 1 else [],
        " ".join(rates),
    )
