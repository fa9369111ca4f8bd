"""The first screen: does the paper reproduce?"""

from collections import Counter

from eigenmetric.notes import counted
from eigenmetric.papers.claims import Finding
from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.published import ALPHA, MAIN_GAINS, PLAIN
from eigenmetric.papers.sections import beyond, cause, retrieval
from eigenmetric.papers.sections.claim_tables import verdict_cell, with_repaired
from eigenmetric.papers.verdicts import VERDICTS
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Cell, Points, Row, Section, Table, Text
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


def sections(evidence: PaperEvidence) -> list[Block]:
    """The answer, if the run has any of the papers' experiments."""
    return [_reproduction(evidence)] if evidence.findings else []


def headline(evidence: PaperEvidence) -> str:
    """Three sentences: what reproduces, what does not, and why."""
    places: dict[str, list[str]] = {verdict: [] for verdict in VERDICTS}
    for found in _main(evidence):
        if found.claim.candidate == ALPHA:
            ours, theirs = (number(value, True) for value in (found.measured.value, found.claim.published))
            name = evidence.experiment(found.claim.experiment)
            several = found.basis and found.basis.unit in ("pair", "split")
            mean = (
                f", mean {number(100 * found.basis.estimate.value, True)}" if found.basis and several else ""
            )
            places[found.verdict].append(f"{name} ({ours} points{mean}; the paper has {theirs})")
    failures = [
        f"{_PHRASES[verdict]} on {joined(places[verdict])}"
        for verdict in ("not-reproduced", "smaller", "inconclusive")
        if places[verdict]
    ]
    sentences = [
        _successes(evidence, places["reproduced"]),
        f"The gain is {', and '.join(failures)}." if failures else "",
        cause.finding(evidence),
    ]
    return " ".join(filter(None, sentences))


def _successes(evidence: PaperEvidence, places: list[str]) -> str:
    gain = f"The 1-NN gain of α-CML is reproduced {f'on {joined(places)}' if places else 'nowhere'}"
    others = [
        found
        for found in _tested(list(evidence.findings.values()))
        if found.claim.kind == "accuracy"
        and found.claim.candidate
        and ALPHA.method not in found.claim.candidate.method
    ]
    if not others:
        return f"{gain}."
    reached = sum(
        found.verdict == "reproduced" or found.measured.value > found.claim.published for found in others
    )
    share = "all" if reached == len(others) else f"{reached} of the"
    return f"{gain}, and we match or pass {share} {len(others)} testable accuracies of other methods."


def _reproduction(evidence: PaperEvidence) -> Section:
    main = _main(evidence)
    points = [
        ("The paper", f"{PAPER}, CVPR 2017. Its α-CML learns a power for each eigenvalue of a matrix."),
        ("All published figures", _count_of_all(list(evidence.findings.values()))),
        ("Cayley-Klein metrics", retrieval.finding(evidence)),
        ("Beyond the papers", beyond.finding(evidence)),
    ]
    return Section(
        "Does the paper reproduce?",
        [
            Text(_answer(main), "answer"),
            Text(headline(evidence)),
            with_repaired(evidence, _main_table(evidence, main), main),
            Points([(term, text) for term, text in points if text]),
        ],
    )


def _count_of_all(findings: list[Finding]) -> str:
    open_to_test = [found for found in findings if not found.claim.untestable]
    return (
        f"Of {len(open_to_test)}, {_tally(open_to_test)}. Nobody could test another "
        f"{len(findings) - len(open_to_test)}: systems that the paper only quotes, and its unnamed pairs."
    )


def _tested(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.verdict != "not-testable"]


def _main(evidence: PaperEvidence) -> list[Finding]:
    return [evidence.findings[name] for name in MAIN_GAINS]


def _means(evidence: PaperEvidence, main: list[Finding]) -> list[str]:
    """The mean and the range, where the table shows a typical value."""
    return [
        f"{evidence.experiment(found.claim.experiment)}: the mean of the {len(gains)} {found.basis.unit}s is "
        f"{number(gains.mean(), True)}, and they range from {number(gains.min(), True)} to "
        f"{number(gains.max(), True)}."
        for found in main
        if found.basis and found.basis.unit in ("pair", "split") and (gains := 100 * found.basis.scores).size
    ]


def _answer(main: list[Finding]) -> str:
    tested = _tested(main)
    verdicts = {found.verdict for found in tested}
    if not tested:
        return f"This run cannot tell: it tests none of the paper's {len(main)} main gains."
    if verdicts == {"reproduced"}:
        word = "Yes" if len(tested) == len(main) else "Yes, as far as it was tested"
    elif verdicts & {"reproduced", "smaller"}:
        word = "In part"
    else:
        word = "Not in this run" if "not-reproduced" in verdicts else "This run cannot tell"
    gains = counted(len(main), "main gain")
    return f"{word}. Of the {gains} that the paper claims for α-CML, {_tally(main)}."


def _tally(findings: list[Finding]) -> str:
    counts = Counter(found.verdict for found in findings)
    return joined(
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {_PHRASES[verdict]}"
        for verdict in VERDICTS
        if counts[verdict]
    )


def _classifier(evidence: PaperEvidence, found: Finding) -> str:
    assert found.claim.candidate is not None
    return evidence.classifier(found.claim.candidate.classifier)


def _main_table(evidence: PaperEvidence, main: list[Finding]) -> Table:
    bars = wording.bars([found.measured for found in main], [found.claim.published for found in main])
    rows: list[Row] = []
    for found, bar in zip(main, bars, strict=True):
        claim = found.claim
        source = claim.id.split(".")[0].replace("table", "Table ")
        rows.append(
            [
                Cell(evidence.experiment(claim.experiment), f"{source}, {_classifier(evidence, found)}"),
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
            reason = "The experiment could not run." if name in evidence.results.gaps else found.obstacle
            obstacles.setdefault(reason, {})[evidence.experiment(name)] = None
    notes = _means(evidence, main)
    if any(found.basis and found.basis.unit == "pair" for found in main):
        notes.append("The Brodatz pairs are the baseline's worst, which flatters any learner.")
    if "brodatz-pairs-cv" in evidence.public and (
        fair := evidence.public["brodatz-pairs-cv"].gain(ALPHA, PLAIN, None)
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
