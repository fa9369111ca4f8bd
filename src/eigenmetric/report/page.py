"""Write ``report.html``, and export its tables and figures."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eigenmetric.evaluation.results import Results
from eigenmetric.report.blocks import Block, Figure, Table, Text, pruned, walk
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.export import HEADLINE, RESULTS_PAGE, is_numeric, to_csv, to_latex, to_markdown
from eigenmetric.report.sections import answer, background, beyond, details, paper, retrieval
from eigenmetric.storage.atomic import write_text

TEMPLATES = Path(__file__).parent / "templates"
MANIFEST = "tables/index.txt"
"""The exported files, so that the next report can remove those that it no longer has."""


def write_report(results: Results, out: Path) -> None:
    """Write the self-contained page, and each table and figure under ``out/<experiment>/`` or ``out/``."""
    evidence = Evidence(results)
    opening = pruned(answer.sections(evidence))
    findings = pruned([paper.section(evidence), retrieval.section(evidence), beyond.section(evidence)])
    caveats = pruned([background.caveats(evidence)])
    closing = pruned([background.rules(evidence), background.provenance(evidence)])
    blocks = [*opening, *findings, *pruned([details.section(evidence)]), *caveats, *closing]

    files = _exports(blocks)
    if evidence.findings:
        files[RESULTS_PAGE] = to_markdown([*opening, *findings, *caveats])
        files[HEADLINE] = to_markdown([Text(answer.headline(evidence))])
    _replace_exports(Path(out), files)

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        base64=lambda text: b64encode(text.encode()).decode(),
        numeric=lambda table: [is_numeric(list(cells)) for cells in zip(*table.rows, strict=True)],
        stem=_stem,
    )
    names = [*results.experiments, *results.gaps]
    page = environment.get_template("page.html").render(blocks=blocks, n_opening=len(opening), names=names)
    write_text(Path(out) / "report.html", page)


def _stem(block: Table | Figure) -> str:
    return "/".join(
        filter(None, [block.folder, "tables" if isinstance(block, Table) else "figures", block.name])
    )


def _exports(blocks: list[Block]) -> dict[str, str]:
    files = {}
    for block in walk(blocks):
        if isinstance(block, Table) and block.name:
            files[f"{_stem(block)}.csv"], files[f"{_stem(block)}.tex"] = to_csv(block), to_latex(block)
        elif isinstance(block, Figure):
            files[f"{_stem(block)}.svg"] = block.svg
    return files


def _replace_exports(out: Path, files: dict[str, str]) -> None:
    manifest = out / MANIFEST
    for name in manifest.read_text("utf-8").splitlines() if manifest.exists() else []:
        stale = (out / name).resolve()
        if name not in files and stale.is_file() and stale.is_relative_to(out.resolve()):
            stale.unlink()
    write_text(manifest, "".join(f"{name}\n" for name in files))
    for name, text in files.items():
        write_text(out / name, text)
