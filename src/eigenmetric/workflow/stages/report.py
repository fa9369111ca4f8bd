"""The summary of a run → ``report.html``, with its tables and figures as files."""

from pathlib import Path
from pkgutil import resolve_name

from eigenmetric.report.closing import closing_lines
from eigenmetric.report.page import write_report
from eigenmetric.storage.atomic import write_text
from eigenmetric.storage.objects import read_object
from eigenmetric.workflow.stages.summary_settings import PAPERS_OUTLINE, STUDY_OUTLINE


def run(summary: Path, page: Path, closing: Path) -> list[Path]:
    """Write the page, and the ``closing`` lines for the terminal. Returns the exported files."""
    results = read_object(summary, "summary")
    report = resolve_name(PAPERS_OUTLINE if results.has_public_experiments else STUDY_OUTLINE)(results)
    exported = write_report(report, page)
    write_text(closing, "\n".join(closing_lines(results, report.status)))
    return exported
