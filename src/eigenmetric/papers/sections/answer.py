"""The first screen: does the paper reproduce?"""

from collections import Counter

from eigenmetric.notes import counted
from eigenmetric.papers.published import ALPHA, PLAIN
from eigenmetric.papers.results import ClaimResult, PaperResults
from eigenmetric.papers.sections import objective, our_learners, retrieval
from eigenmetric.papers.sections.claim_tables import verdict_cell, with_repaired
from eigenmetric.papers.verdicts import VERDICTS
from eigenmetric.report import wording
from eigenmetric.report.blocks import Cell, Points, Row, Section, Table, Text
from eigenmetric.report.tasks import ReportedTask
from eigenmetric.report.wording import joined, number

PAPER = (
    "Zhou, Wang, Zhang, Shi and Gao, “Revisiting Metric Learning for SPD Matrix based Visual Representation”"
)
_PHRASES = {
    "reproduced": "reproduced",
    "smaller": "smaller than published",
    "inconclusive": "inconclusive",
    "not-reproduced": "not reproduced",
    "not-testable": "not testable",
}
_ANSWERS = {
    "yes": "Yes",
    "yes where tested": "Yes, as far as it was tested",
    "in part": "In part",
    "no": "Not in this run",
    "inconclusive": "This run cannot tell",
}


def headline(results: PaperResults) -> str:
    """Three sentences: what reproduces, what does not, and why."""
    places: dict[str, list[str]] = {verdict: [] for verdict in VERDICTS}
    for found in results.main_claims:
        if found.claim.candidate == ALPHA:
            ours, theirs = (number(value, True) for value in (found.measured.value, found.claim.published))
            name = results.experiment_title(found.claim.experiment)
            mean = ""
            if found.basis and found.basis.is_mean_of_parts:
                mean = f", mean {number(100 * found.basis.estimate.value, True)}"
            places[found.verdict].append(f"{name} ({ours} points{mean}; the paper has {theirs})")
    failures = [
        f"{_PHRASES[verdict]} on {joined(places[verdict])}"
        for verdict in ("not-reproduced", "smaller", "inconclusive")
        if places[verdict]
    ]
    is_tested = any(names for verdict, names in places.items() if verdict != "not-testable")
    sentences = [
        _successes(results, places["reproduced"], is_tested),
        f"The gain is {', and '.join(failures)}." if failures else "",
        objective.finding(results),
    ]
    return " ".join(filter(None, sentences))


def _successes(results: PaperResults, places: list[str], is_tested: bool) -> str:
    gain = f"The 1-NN gain of α-CML is reproduced {f'on {joined(places)}' if places else 'nowhere'}"
    gain = gain if is_tested else "This run does not test the 1-NN gain of α-CML"
    others = [
        found
        for found in results.claims.values()
        if found.verdict != "not-testable"
        and found.claim.kind == "accuracy"
        and found.claim.candidate
        and ALPHA.method not in found.claim.candidate.method
    ]
    if not others:
        return f"{gain}."
    reached = sum(found.is_reached for found in others)
    share = "all" if reached == len(others) else f"{reached} of the"
    return f"{gain}, and we match or pass {share} {len(others)} testable accuracies of other methods."


def section(results: PaperResults) -> Section:
    main = results.main_claims
    points = [
        ("The paper", f"{PAPER}, CVPR 2017. Its α-CML learns a power for each eigenvalue of a matrix."),
        ("All published figures", _count_of_all(list(results.claims.values()))),
        ("Cayley-Klein metrics", retrieval.finding(results)),
        ("Beyond the papers", our_learners.finding(results)),
    ]
    return Section(
        "Does the paper reproduce?",
        [
            Text(_answer(results), "answer"),
            Text(headline(results)),
            with_repaired(results, _main_table(results, main), main),
            Points([(term, text) for term, text in points if text]),
        ],
    )


def _count_of_all(claims: list[ClaimResult]) -> str:
    open_to_test = [found for found in claims if not found.claim.untestable]
    return (
        f"Of {len(open_to_test)}, {_tally(open_to_test)}. Nobody could test another "
        f"{len(claims) - len(open_to_test)}: systems that the paper only quotes, and its unnamed pairs."
    )


def _means(results: PaperResults, main: list[ClaimResult]) -> list[str]:
    """The mean and the range, where the table shows a typical value."""
    return [
        f"{results.experiment_title(found.claim.experiment)}: the mean of the {len(gains)} "
        f"{found.basis.unit}s is {number(found.paired_t.value, True)}, and they range from "
        f"{number(gains.min(), True)} to {number(gains.max(), True)}."
        for found in main
        if found.basis and found.basis.is_mean_of_parts and (gains := 100 * found.basis.values).size
    ]


def _answer(results: PaperResults) -> str:
    main = results.main_claims
    if results.answer == "not tested":
        return f"This run cannot tell: it tests none of the paper's {len(main)} main gains."
    gains = counted(len(main), "main gain")
    return f"{_ANSWERS[results.answer]}. Of the {gains} that the paper claims for α-CML, {_tally(main)}."


def _tally(claims: list[ClaimResult]) -> str:
    counts = Counter(found.verdict for found in claims)
    return joined(
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {_PHRASES[verdict]}"
        for verdict in VERDICTS
        if counts[verdict]
    )


def _main_table(results: PaperResults, main: list[ClaimResult]) -> Table:
    bars = wording.bars([found.measured for found in main], [found.claim.published for found in main])
    rows: list[Row] = []
    for found, bar in zip(main, bars, strict=True):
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
                wording.estimate_cell(found.measured, True, bool(found.basis and found.basis.partial)),
                bar,
                verdict_cell(found.verdict),
            ]
        )
    obstacles: dict[str, dict[str, None]] = {}
    for found in main:
        if found.obstacle:
            name = found.claim.experiment
            reason = "The experiment could not run." if name in results.gaps else found.obstacle
            obstacles.setdefault(reason, {})[results.experiment_title(name)] = None
    notes = _means(results, main)
    if any(found.basis and found.basis.unit == "pair" for found in main):
        notes.append("The Brodatz pairs are the baseline's worst, which flatters any learner.")
    if "brodatz-pairs-cv" in results.public and (
        fair := ReportedTask(results, "brodatz-pairs-cv").gain(ALPHA, PLAIN, "accuracy")
    ):
        notes.append(
            "On pairs that other tiles picked, with half the tiles, "
            f"the mean gain is {wording.gain_phrase(fair)}."
        )
    notes += [f"{', '.join(names)}: {reason}" for reason, names in obstacles.items()]
    return Table(
        "",
        "main-gains",
        "Typical gain in accuracy of α-CML over no learning, in points, with 95% intervals",
        ["Experiment", "Paper (quoted)", "Measured", "◇ paper, ● measured", "Verdict"],
        rows,
        " ".join(notes),
        cards=True,
    )
