"""The matrices that AFNI's 3dNetCorr saves: the regions' names and codes, then a block for each measure."""

from eigenmetric.errors import FileError
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.cells import table_text
from eigenmetric.io.tables.spelling import to_numbers
from eigenmetric.notes import Note, listing

_CORRELATIONS = "CC"


def read(file: SampleFile, reading: Reading) -> FileData:
    """The block of correlations."""
    blocks: dict[str, list[tuple[int, list[str]]]] = {"": []}
    title = ""
    for number, line in enumerate(table_text(file.path).split("\n"), 1):
        if line.startswith("#") and blocks[""]:
            title = line.strip("# \t")
            blocks[title] = []
        elif line.strip() and not line.startswith("#"):
            blocks[title].append(
                (number, [cell.strip() for cell in line.strip().split("\t" if "\t" in line else None)])
            )
    names, rows = blocks.pop(""), blocks.pop(_CORRELATIONS, [])
    if not rows or any(len(cells) != len(rows) for _, cells in [*names, *rows]):
        raise FileError(file.path, f"has no whole block {_CORRELATIONS} of correlations.", "Copy it again.")
    values = to_numbers([cells for _, cells in rows], [f"line {number}" for number, _ in rows], file.path)
    notes = [Note(f"The blocks {listing(blocks)} are not used, only the correlations")] if blocks else []
    return FileData(values, "matrix", names[0][1], notes=notes, lines=[number for number, _ in rows])
