"""The first screen: does the paper reproduce?"""

from collections import Counter

from eigenmetric.notes import counted
from eigenmetric.papers.published import ALPHA, PLAIN, SETUPS
from eigenmetric.papers.results import ClaimResult, PaperResults
from eigenmetric.papers.sections import objective, our_learners, retrieval, stability
from eigenmetric.papers.sections.claim_tables import claim_verdict, way_columns, with_repaired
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
    "draw is a fit on matrices whose last digits were changed at random. A verdict needs all of them to "
    "agree."
)
_PHRASES = {
    "reproduced": "reproduced",
    "smaller": "smaller than published",
    "inconclusive": "inconclusive",
    "not-reproduced": "not reproduced",
    "not-testable": "not testable",
}
_ANSWERS = {
    "yes": "It reproduces",
    "yes where tested": "It reproduces, as far as it was tested",
    "in part": "It reproduces in part",
    "no": "It does not reproduce in this run",
    "inconclusive": "This run cannot tell whether it reproduces",
}


def in_brief(results: PaperResults) -> list[Block]:
    """The findings without a table, for the README."""
    return [
        Text(f"{_CLAIM} {_answer(results)}"),
        Points(_by_data_set(results)),
        Text(" ".join(filter(None, _explanations(results)))),
    ]


def section(results: PaperResults) -> Section:
    main = results.main_claims
    stable, cause = _explanations(results)
    points = [
        ("The paper", f"{PAPER}, CVPR 2017."),
        ("All its results", _count_of_all(list(results.claims.values()))),
        ("Stability", stable),
        ("The cause", cause),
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


def _by_data_set(results: PaperResults) -> list[tuple[str, str]]:
    """The gain of the nearest neighbour, wherever it can be tested."""
    lines = []
    for found in results.main_claims:
        if found.claim.candidate == ALPHA and found.verdict != "not-testable":
            ours = found.by_mean.figure
            text = (
                f"The paper reports {number(found.claim.published, True)} points with the nearest "
                f"neighbour. We measure {number(ours.value, True)} (95% interval "
                f"{wording.interval(ours, True)})."
            )
            lines.append(
                (f"{results.experiment_title(found.claim.experiment)}: {_PHRASES[found.verdict]}", text)
            )
    return lines


def _count_of_all(claims: list[ClaimResult]) -> str:
    open_to_test = [found for found in claims if not found.claim.untestable]
    n_picked = sum(
        found.verdict == "reproduced"
        and found.claim.kind == "accuracy"
        and bool(SETUPS[found.claim.experiment].picked_features)
        for found in open_to_test
    )
    picked = (
        f" Of those that are reproduced, {n_picked} "
        f"{'is an accuracy' if n_picked == 1 else 'are accuracies'} on features that we picked with the "
        "test scores in view, which is no independent confirmation."
    )
    return (
        f"Of its {len(open_to_test)} figures, {_tally(open_to_test)}.{picked if n_picked else ''} Nobody "
        f"could test another {len(claims) - len(open_to_test)}: systems that the paper only quotes, and its "
        "unnamed pairs."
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
    return f"{_ANSWERS[results.answer]}. Of the {gains} that it claims, {_tally(main)}."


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
        notes.append(
            "If half of the tiles pick the pairs and the other half are scored, "
            f"the mean gain is {wording.gain_phrase(fair)}."
        )
    notes += [f"{', '.join(names)}: {reason}" for reason, names in obstacles.items()]
    return Table(
        "",
        "main-gains",
        "Gain in accuracy of α-CML over no learning, in points, with 95% intervals",
        ["Experiment", "Paper (quoted)", *ways, "◇ paper, ● mean", "Verdict"],
        rows,
        " ".join(notes),
        cards=True,
    )
