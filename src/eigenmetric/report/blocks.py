"""What a report is made of. All text is plain: each output format escapes it in its own way."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from eigenmetric.evaluation.estimate import Estimate

PARTIAL = "† Measured on only some of the splits or test samples. A gain compares both methods on just those."


@dataclass(frozen=True)
class Cell:
    """One entry of a table."""

    text: str = ""
    detail: str = ""
    """Smaller print, such as the interval."""
    figure: Estimate | None = None
    """The number behind the text, for CSV."""
    tone: str = ""
    """A verdict, shown as a badge; or "quoted", "gain" or "loss"."""
    partial: bool = False
    """Whether it is marked †."""


@dataclass(frozen=True)
class Bar:
    """An interval drawn in a table's row, on the page only. Positions are in per cent of its width."""

    zero: float
    value: float | None
    low: float | None
    high: float | None
    published: float | None


Row = list[Cell | Bar | str]


@dataclass(frozen=True)
class Table:
    """Exported as ``<folder>/tables/<name>.csv`` and ``.tex``."""

    folder: str
    name: str
    caption: str
    header: list[str]
    rows: list[Row]
    note: str = ""
    cards: bool = False
    """Whether a narrow screen shows each row as a card, instead of scrolling sideways."""

    @property
    def footnote(self) -> str:
        """The note, and the meaning of † where a cell has one."""
        marked = any(isinstance(cell, Cell) and cell.partial for row in self.rows for cell in row)
        return f"{self.note} {PARTIAL}".strip() if marked else self.note


@dataclass(frozen=True)
class Figure:
    """Exported as ``<folder>/figures/<name>.svg``."""

    folder: str
    name: str
    caption: str
    svg: str


@dataclass(frozen=True)
class Text:
    """A paragraph. Its ``tone`` is "answer", "warning", "code", "status" (on the page only) or empty."""

    text: str
    tone: str = ""


@dataclass(frozen=True)
class Points:
    """A list, each item with a term that may be empty."""

    items: list[tuple[str, str]]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. One without blocks is left out."""

    title: str
    blocks: list["Block"] = field(default_factory=list)
    folded: bool = False


Block = Table | Figure | Text | Points | Section


@dataclass(frozen=True)
class Report:
    """A whole page."""

    experiments: list[str]
    opening: list[Block]
    """The first screen."""
    body: list[Block]
    status: list[str] = field(default_factory=list)
    """Sentences on the run as a whole, which the terminal repeats."""
    files: dict[str, str] = field(default_factory=dict)
    """The text of any further exports, by their path."""


def pruned(blocks: list[Block]) -> list[Block]:
    """The blocks without empty tables, lists and sections."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Section):
            if inner := pruned(block.blocks):
                kept.append(Section(block.title, inner, block.folded))
        elif isinstance(block, Figure) or _content(block):
            kept.append(block)
    return kept


def walk(blocks: list[Block]) -> Iterator[Block]:
    """Every block, in reading order."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def _content(block: Table | Text | Points) -> object:
    if isinstance(block, Table):
        return block.rows
    return block.text if isinstance(block, Text) else block.items
