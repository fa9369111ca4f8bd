"""Write ``report.html``, and export its tables and figures. No other file is touched."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eigenmetric.report.blocks import Block, Figure, Report, Table, walk
from eigenmetric.report.export import is_numeric, to_csv, to_latex
from eigenmetric.storage.atomic import all_or_none

TEMPLATES = Path(__file__).parent / "templates"
_INDEX = "tables/index.txt"
"""Lists the exports, so that a later run can tell them from a user's files even without ``.state/``."""


def write_report(report: Report, page: Path) -> list[Path]:
    """Write the self-contained page and its exports: all of them, or none. Returns the exports."""
    blocks = [*report.opening, *report.body]
    files = _exports(blocks) | report.files
    files[_INDEX] = "".join(f"{name}\n" for name in files)
    exports = {page.parent / name: text for name, text in files.items()}
    texts = exports | {page: _html(blocks, len(report.opening), report.experiments)}
    with all_or_none() as create:
        for path, text in texts.items():
            with create(path) as file:
                file.write(text.encode())
    return list(exports)


def _html(blocks: list[Block], n_opening: int, names: list[str]) -> str:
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
    return environment.get_template("page.html").render(blocks=blocks, n_opening=n_opening, names=names)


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
