"""The report of a run with public experiments, and what it leaves in its folder for the manual."""

from dataclasses import replace

from eigenmetric.papers.results import PaperResults
from eigenmetric.papers.sections import (
    answer,
    departures,
    objective,
    our_learners,
    recipes,
    retrieval,
    stability,
    tables,
    verdicts,
)
from eigenmetric.report import outline as general
from eigenmetric.report.blocks import Block, Report, Section, Table, pruned, walk
from eigenmetric.report.export import to_markdown

RESULTS_PAGE, HEADLINE, GAINS = "tables/results.md", "tables/headline.md", "figures/gains.svg"


def outline(results: PaperResults) -> Report:
    status = [results.match.sentence] if results.match else []
    opening = pruned([answer.section(results)]) if results.claims else []
    steadiness, cause, *others = (
        part.section(results) for part in (stability, objective, recipes, retrieval, our_learners)
    )
    report = general.outline(
        results,
        answered=results.public if results.claims else [],
        answers=opening,
        findings=[steadiness, cause, tables.section(results), *others],
        caveats=[departures.section(results)],
        verdicts=verdicts.sections(results),
        status=status,
    )
    if not results.claims:
        return report
    excerpt = pruned([_with_one_table(section) for section in pruned([steadiness, cause, *others])])
    page = [*general.with_alerts(opening, results, status), *excerpt]
    headline = pruned(answer.in_brief(results))
    files = {RESULTS_PAGE: to_markdown(page), HEADLINE: to_markdown(headline)}
    return replace(report, files=report.files | files)


def _with_one_table(finding: Block) -> Block:
    """The manual keeps the words and the first table. The other tables are left to the report."""
    first = next((block for block in walk([finding]) if isinstance(block, Table)), None)

    def shortened(block: Block) -> Block:
        if not isinstance(block, Section):
            return block
        kept = [one for one in block.blocks if one is first or not isinstance(one, Table)]
        return Section(block.title, [shortened(one) for one in kept], block.folded)

    return shortened(finding)
