"""Each experiment in full: its data, all scores, fitting times and searches."""

from eigenmetric.evaluation.candidates import UNVARIED, Candidate
from eigenmetric.evaluation.scoring.scorers import SCORERS
from eigenmetric.evaluation.statistics.intervals import Estimate, in_points
from eigenmetric.evaluation.statistics.outcomes import GROUP_MAJORITY, MAJORITY, Outcomes
from eigenmetric.notes import counted
from eigenmetric.report import pictures, wording
from eigenmetric.report.blocks import Block, Figure, Points, Row, Section, Table, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.sections import fitting, variants
from eigenmetric.report.wording import ABSENT, score_cell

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
    "within-subject": "a model for each subject, on other samples of that subject",
    "across-sessions": "a model for each subject, on a session that it had not seen",
    "across-subjects": "leaving out one subject at a time",
}


def sections(evidence: Evidence) -> list[Block]:
    """One part an experiment, folded away where there are several."""
    parts = {name: _experiment(evidence, name) for name in evidence.outcomes}
    if len(parts) == 1:
        return [Section("The experiment in full", blocks) for blocks in parts.values()]
    folded: list[Block] = [
        Section(evidence.experiment(name), part, folded=True) for name, part in parts.items()
    ]
    return [Section("Each experiment in full", folded)]


def design(outcomes: Outcomes) -> str:
    """What was tested and how, in a sentence or two."""
    protocol, task = outcomes.experiment.protocol, outcomes.views[0]
    text = counted(outcomes.n_samples, "sample")
    if outcomes.experiment.design.problem.has_classes:
        text += f" of {counted(len(outcomes.classes), 'class', 'classes')}"
    if outcomes.is_pairs:
        text += f", in {counted(len(outcomes.tasks), 'pair')} of classes,"
    text += f" were tested by {_PROTOCOLS.get(protocol, protocol)}"
    if len(outcomes.seeds) > 1:
        text += f", under each of {len(outcomes.seeds)} seeds"
    text += f" ({len(outcomes.splits)} splits)." if len(outcomes.splits) > 1 else "."
    if found := outcomes.score(MAJORITY, task, outcomes.experiment.measure):
        text += f" Intervals rest on {counted(found.n_units, found.unit)}."
    return text


def _experiment(evidence: Evidence, name: str) -> list[Block]:
    outcomes = evidence.outcomes[name]
    experiment = outcomes.experiment
    strips = [
        samples for samples in (experiment.examples, experiment.example_matrices) if len(samples.samples)
    ]
    if len(strips) == 2 and strips[0].kind == strips[1].kind:
        strips.pop()
    data: list[Block] = [Text(design(outcomes))]
    if strips:
        caption = "Samples drawn by a fixed seed, under their labels."
        if strips[-1].kind == "matrix":
            caption += " Matrices are scaled to a unit diagonal: darker red is higher, and blue is negative."
        data.append(Figure(name, "samples", caption, pictures.sample_strips(strips)))
    recipes = [
        (f"Task {key}" if len(experiment.descriptors) > 1 else "", descriptor.sentence())
        for key, descriptor in experiment.descriptors.items()
    ]
    data.append(Points([*recipes, *(("", wording.sentence(note)) for note in experiment.notes)]))
    table = _other_figures if name in evidence.studies else _scores
    scores: list[Block] = [table(evidence, name, task) for task in outcomes.views]
    scores += [more(evidence, name, task) for more in (_by_site, _neighbours) for task in outcomes.views]
    return [
        Section("Data", data),
        Section("Scores and fitting times", scores),
        Section("Variants", [variants.named(evidence, name, task) for task in outcomes.views]),
        Section("What was learned", [*fitting.powers(evidence, name), *fitting.convergence(evidence, name)]),
        Section("Searches", fitting.searches(evidence, name)),
        Section("Warnings", fitting.warnings(evidence, name)),
    ]


def _rules(outcomes: Outcomes) -> dict[str, Candidate]:
    return {
        "Majority class": MAJORITY,
        **({"Site only": GROUP_MAJORITY} if outcomes.experiment.design.groups_are_sites else {}),
    }


def _scores(evidence: Evidence, name: str, task: str | None) -> Table:
    outcomes = evidence.outcomes[name]
    measure, shown = outcomes.experiment.measure, ("accuracy", "balanced_accuracy")
    rows: list[Row] = []
    for candidate in evidence.main_candidates(name, task):
        baseline = outcomes.baseline(candidate.classifier)
        gain = None if candidate == baseline else outcomes.gain(candidate, baseline, task, measure)
        rows.append(
            [
                evidence.row_title(name, task, candidate),
                *(score_cell(outcomes.score(candidate, task, one)) for one in shown),
                wording.gain_cell(gain),
                wording.p_cell(gain.estimate.p_value) if gain else ABSENT,
                *fitting.times(evidence, name, task, candidate),
            ]
        )
    for title, rule in _rules(outcomes).items():
        rows.append([title, *(score_cell(outcomes.score(rule, task, one), True) for one in shown), *[""] * 4])
    return Table(
        name,
        evidence.file_name("scores", name, task),
        f"{evidence.experiment(name, task)}: scores {evidence.unit(name)} and gains "
        f"{evidence.gain_unit(name)}, with 95% intervals",
        [
            "Method",
            *(SCORERS[one].title.capitalize() for one in shown),
            f"Gain in {SCORERS[measure].title}",
            "p",
            "Learner's time",
            "Classifier's time",
        ],
        rows,
        f"{evidence.gain_note(name)} Times are median CPU times for a fold, with any search.".strip(),
    )


def _other_figures(evidence: Evidence, name: str, task: str | None) -> Table:
    """What a study's table of methods leaves out."""
    scores, measures = evidence.results.experiments[name].scores, evidence.problem(name).other_measures
    rows: list[Row] = []
    for candidate in evidence.main_candidates(name, task):
        means = scores[(scores[list(Candidate._fields)] == list(candidate)).all(axis=1)][
            list(measures)
        ].mean()
        cells = [
            wording.estimate_cell(Estimate(100 * means[one]))
            if SCORERS[one].is_share
            else wording.estimate_cell(Estimate(means[one]), digits=2)
            for one in measures
        ]
        rows.append([evidence.title(candidate), *cells, *fitting.times(evidence, name, task, candidate)])
    titles = [
        wording.capital(SCORERS[one].title) + (", %" if SCORERS[one].is_share else "") for one in measures
    ]
    return Table(
        name,
        evidence.file_name("scores", name, task),
        "Other measures, as means over the splits",
        ["Method", *titles, "Learner's time", "Classifier's time"],
        rows,
        "Times are median CPU times for a fold, with any search.",
    )


def _by_site(evidence: Evidence, name: str, task: str | None) -> Table:
    """A pooled score can rise just by telling the sites apart."""
    rows: list[Row] = [
        [evidence.title(candidate), wording.estimate_cell(in_points(found.estimate))]
        for candidate in evidence.main_candidates(name, task)
        if (found := evidence.within_sites(name, task, candidate))
    ]
    return Table(
        name,
        evidence.file_name("within-sites", name, task),
        f"{evidence.experiment(name, task)}: balanced accuracy in per cent within the sites, with 95% "
        "intervals",
        ["Method", "Within sites"],
        rows,
        "Telling the sites apart earns nothing here. A site with one class is left out.",
    )


def _neighbours(evidence: Evidence, name: str, task: str | None) -> Table:
    outcomes = evidence.outcomes[name]
    candidates = [
        candidate
        for candidate in outcomes.candidates
        if evidence.neighbours(candidate.classifier)
        and candidate.variant == UNVARIED
        and outcomes.n_rows(candidate, task)
    ]
    rules = sorted(
        {candidate.classifier for candidate in candidates}, key=lambda rule: evidence.neighbours(rule) or 0
    )
    rows: list[Row] = [
        [
            evidence.method(method),
            *(score_cell(outcomes.score(Candidate(method, k), task), True) for k in rules),
        ]
        for method in dict.fromkeys(candidate.method for candidate in candidates)
    ]
    rates = [
        f"{title}: {wording.per_cent(outcomes.score(rule, task))}."
        for title, rule in _rules(outcomes).items()
    ]
    return Table(
        name,
        evidence.file_name("neighbours", name, task),
        f"{evidence.experiment(name, task)}: accuracy in per cent by the number of neighbours",
        ["Method", *map(evidence.classifier, rules)],
        rows if len(rules) > 1 else [],
        " ".join(rates),
    )
