"""The first screen: does the paper reproduce?"""

from collections import Counter

from eigenmetric.notes import counted
from eigenmetric.papers.published import ALPHA, PLAIN, SETUPS
from eigenmetric.papers.results import ClaimResult, PaperResults
from eigenmetric.papers.sections import objective, our_learners, retrieval, stability
from eigenmetric.papers.sections.claim_tables import (
    claim_verdict,
    picked_experiments,
    picked_features,
    way_columns,
    with_repaired,
)
from eigenmetric.papers.verdicts import VERDICTS
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Points, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import joined, number

PAPER = (
    "Zhou, Wang, Zhang, Shi and Gao, “Revisiting Metric Learning for SPD Matrix based Visual Representation”"
)
_CLAIM = (
    "α-CML learns a distance between matrices, by raising each of their eigenvalues to a power. Its paper "
    "reports that this makes classifiers more accurate."
)
_WAYS = (
    "The mean, with its paired t-test, is the paper's way to judge. The typical value resists outliers. A "
    "draw is a fit on matrices whose last digits were changed at random. If the two ways disagree, or the "
    "draws do, the verdict is inconclusive."
)
_PHRASES = {
    "reproduced": "reproduced",
    "smaller": "smaller than published",
    "inconclusive": "inconclusive",
    "not-reproduced": "not reproduced",
    "not-testable": "not testable",
}
_KINDS = {
    "gain": ("gain", "gains"),
    "accuracy": ("accuracy", "accuracies"),
    "p-value": ("p-value", "p-values"),
    "spread": ("standard deviation", "standard deviations"),
    "count": ("count of pairs", "counts of pairs"),
}
_ANSWERS = {
    "yes": "The paper reproduces",
    "yes where tested": "The paper reproduces, as far as it was tested",
    "in part": "The paper reproduces in part",
    "only smaller": "No main gain reproduces in full",
    "no": "The paper does not reproduce in this run",
    "inconclusive": "This run cannot tell whether the paper reproduces",
}


def in_brief(results: PaperResults) -> list[Block]:
    """The findings without a table, for the README."""
    return [
        Text(f"{_CLAIM} {_answer(results)}"),
        Points(_testable_gains(results)),
        Text(_limits(results)),
        *map(Text, _explanations(results)),
    ]


def section(results: PaperResults) -> Section:
    main = results.main_claims
    stable, cause = _explanations(results)
    points = [
        ("The paper", f"{PAPER}, CVPR 2017."),
        ("All its results", _count_of_all([one for one in results.claims.values() if one.claim.is_printed])),
        ("Stability", stable),
        ("A likely cause", cause),
        ("Cayley-Klein metrics", retrieval.finding(results)),
        ("Beyond the papers", our_learners.finding(results)),
    ]
    return Section(
        "Does the paper reproduce?",
        [
            Text(_answer(results), "answer"),
            Text(_CLAIM),
            with_repaired(results, _main_table(results, main), main),
            Points([(term, text) for term, text in points if text]),
        ],
    )


def _explanations(results: PaperResults) -> tuple[str, str]:
    return stability.finding(results), objective.finding(results)


def _testable_gains(results: PaperResults) -> list[tuple[str, str]]:
    lines = []
    for found in results.main_claims:
        claim, ours = found.claim, found.by_mean.figure
        if claim.candidate and found.verdict != "not-testable":
            classifier = results.classifier_title(claim.candidate.classifier)
            title = f"{results.experiment_title(claim.experiment)}, {classifier}: {_PHRASES[found.verdict]}"
            text = (
                f"The paper reports {number(claim.published, True)} points. We measure "
                f"{number(ours.value, True)} (95% interval {wording.interval(ours, True)})."
            )
            lines.append((title, text))
    return lines


def _limits(results: PaperResults) -> str:
    """Where the main gains could not be tested, and where our own choice of features bears on them."""
    main, title, sentences = results.main_claims, results.experiment_title, []
    if untested := dict.fromkeys(found.claim.experiment for found in main if found.obstacle):
        sentences.append(f"The gains that we cannot test are on {joined(map(title, untested))}.")
    if picked := picked_experiments(main):
        sentences.append(
            f"The paper's features are not public. For {joined(map(title, picked))}, we picked ours with the "
            "test scores in view."
        )
    return " ".join(sentences)


def _count_of_all(claims: list[ClaimResult]) -> str:
    open_to_test = [found for found in claims if not found.claim.untestable]
    reproduced = [found.claim for found in open_to_test if found.verdict == "reproduced"]
    n_picked = sum(
        one.kind == "accuracy" and bool(SETUPS[one.experiment].picked_features) for one in reproduced
    )
    kinds = Counter(claim.kind for claim in reproduced)
    text = f"Of its {len(open_to_test)} figures, {_tally(open_to_test)}."
    if reproduced:
        text += f" The reproduced ones are {joined(counted(kinds[one], *_KINDS[one]) for one in kinds)}."
    if n_picked:
        text += (
            f" We picked the features for {n_picked} of those accuracies with the test scores in view, so "
            "the match is no independent confirmation."
        )
    return (
        f"{text} We leave out another {len(claims) - len(open_to_test)} figures. They are of systems that "
        "the paper only quotes, or of pairs that are named in a supplement that we lack."
    )


def _ranges(results: PaperResults, main: list[ClaimResult]) -> list[str]:
    return [
        f"{results.experiment_title(found.claim.experiment)}: the {len(gains)} {found.basis.unit}s range "
        f"from {number(gains.min(), True)} to {number(gains.max(), True)}."
        for found in main
        if found.basis and found.basis.is_mean_of_parts and (gains := 100 * found.basis.values).size
    ]


def _answer(results: PaperResults) -> str:
    main = results.main_claims
    if results.answer == "not tested":
        return f"This run cannot tell: it tests none of the paper's {len(main)} main gains."
    gains = counted(len(main), "main gain")
    return f"{_ANSWERS[results.answer]}. Of the paper's {gains}, {_tally(main)}."


def _tally(claims: list[ClaimResult]) -> str:
    counts = Counter(found.verdict for found in claims)
    return joined(
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {_PHRASES[verdict]}"
        for verdict in VERDICTS
        if counts[verdict]
    )


def _main_table(results: PaperResults, main: list[ClaimResult]) -> Table:
    bars = wording.bars([found.by_mean.figure for found in main], [found.claim.published for found in main])
    rows: list[Row] = []
    ways = way_columns(main)
    for found, bar, *measured in zip(main, bars, *ways.values(), strict=True):
        claim = found.claim
        assert claim.candidate is not None
        source, classifier = claim.source.replace("table", "Table "), claim.candidate.classifier
        rows.append(
            [
                Cell(
                    results.experiment_title(claim.experiment),
                    f"{source}, {results.classifier_title(classifier)}",
                ),
                wording.quoted_cell(claim.published, signed=True),
                *measured,
                bar,
                claim_verdict(found),
            ]
        )
    obstacles: dict[str, dict[str, None]] = {}
    for found in main:
        if found.obstacle:
            name = found.claim.experiment
            reason = "The experiment could not run." if name in results.gaps else found.obstacle
            obstacles.setdefault(reason, {})[results.experiment_title(name)] = None
    notes = [_WAYS, *_ranges(results, main)]
    if any(found.basis and found.basis.unit == "pair" for found in main):
        notes.append(
            "The Brodatz pairs were picked because the baseline does worst on them, which flatters any "
            "learner."
        )
    if "brodatz-pairs-cv" in results.public and (
        fair := ReportedTask(results, "brodatz-pairs-cv").gain(ALPHA, PLAIN, "accuracy")
    ):
        draws = wording.range_of_draws(wording.shown_draws(fair), signed=True)
        notes.append(
            "If half of the tiles pick the pairs and the other half are scored, the mean gain is "
            f"{', and '.join(filter(None, [wording.gain_phrase(fair), draws]))}."
        )
    notes += picked_features(results, main)
    notes += [f"{', '.join(names)}: {reason}" for reason, names in obstacles.items()]
    return Table(
        "",
        "main-gains",
        "Gain of α-CML over no learning, in points of plain (not balanced) accuracy, with 95% intervals",
        ["Experiment", "Paper (quoted)", *ways, "◇ paper, ● mean", "Verdict"],
        rows,
        " ".join(notes),
        cards=True,
    )
