"""The tables of a run → ``report.html``, with its tables and figures as files."""

from collections.abc import Callable
from pathlib import Path

from eigenmetric.papers.evidence import PaperEvidence
from eigenmetric.papers.manual import manual_files
from eigenmetric.papers.sections import (
    answer,
    beyond,
    cause,
    departures,
    recipes,
    retrieval,
    tables,
    verdicts,
)
from eigenmetric.report.blocks import Block, pruned
from eigenmetric.report.closing import closing_lines
from eigenmetric.report.page import write_report
from eigenmetric.report.sections import (
    aligned,
    background,
    details,
    external,
    helps,
    repeats,
    subjects,
    sweeps,
)
from eigenmetric.report.study import effects, methods, opening, performance, reality
from eigenmetric.storage.atomic import write_text
from eigenmetric.storage.objects import read_object

Part = Callable[[PaperEvidence], list[Block]]
"""A part of the report: measurements in, sections out. A new one is such a function, and a line below."""

OPENING: list[Part] = [opening.sections, answer.sections, helps.sections]
FINDINGS: list[Part] = [
    reality.sections,
    performance.sections,
    effects.sections,
    helps.of_studies,
    aligned.sections,
    subjects.sections,
    external.sections,
    sweeps.sections,
    repeats.sections,
    cause.sections,
    tables.sections,
    recipes.sections,
    retrieval.sections,
    beyond.sections,
]
DETAILS: list[Part] = [details.sections]
CAVEATS: list[Part] = [departures.sections]
BACKGROUND: list[Part] = [background.intervals, verdicts.sections, background.provenance, methods.sections]
FOR_THE_MANUAL: list[Part] = [cause.sections, recipes.sections, retrieval.sections, beyond.sections]


def run(summary: Path, page: Path, closing: Path) -> list[Path]:
    """Write the page, and the ``closing`` lines for the terminal. Returns the exported files."""
    evidence = PaperEvidence(read_object(summary, "summary"))
    exported = write_all(evidence, page)
    write_text(closing, "\n".join(closing_lines(evidence)))
    return exported


def write_all(evidence: PaperEvidence, page: Path) -> list[Path]:
    """The page and its exports."""
    outline = OPENING, FINDINGS, DETAILS, CAVEATS, BACKGROUND
    made = {part: pruned(part(evidence)) for parts in outline for part in parts}
    first, findings, full, caveats, ending, excerpt = (
        [block for part in parts for block in made[part]] for parts in (*outline, FOR_THE_MANUAL)
    )
    first = background.with_alerts(first, evidence)
    for_manual = manual_files(evidence, background.with_alerts(made[answer.sections], evidence), excerpt)
    return write_report(evidence, page, first, [*findings, *full, *caveats, *ending], for_manual)
