"""What a user names, before its data is read: a sheet, a BIDS folder, a stack of samples, or one file."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError, InputError
from eigenmetric.io.bids.derivatives import confounds_beside
from eigenmetric.io.bids.names import is_in_own_space, subject_of
from eigenmetric.io.file_data import FileData, SampleFile
from eigenmetric.io.formats import RECORDING, SCAN, format_of, load, opener_of
from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.table import STATED_SUBJECT
from eigenmetric.io.metadata.targets import are_numbers
from eigenmetric.io.regions import Layout
from eigenmetric.io.settings import Reading
from eigenmetric.study import Kind

if TYPE_CHECKING:
    from eigenmetric.io.fmri.atlas import Atlas
    from eigenmetric.io.tables.cells import Cells

WHAT_IS_READ = (
    "an .npz or .mat file with X and y, a sample sheet (CSV, TSV or xlsx) with the columns path and label, "
    "a BIDS folder, or a recording with events"
)


@dataclass(frozen=True)
class TrainingFormat:
    """The form of a model's training data, which new samples must have."""

    kind: Kind
    layout: Layout | None = None
    atlas: "Atlas | None" = None
    n_channels: int | None = None
    """The columns of a series, or the coordinates in a skeleton's frame."""
    needs_metadata: bool = False
    """Whether the model asks for each sample's group, session, site or covariates."""
    needs_labels: bool = False
    """Whether to read the labels that some samples may have."""
    has_all_channels: bool = False
    """Whether ``reading.channels`` made no choice among those of the training files."""
    fills_channels: bool = False
    """Whether the model can do without a few channels."""


@dataclass(frozen=True)
class Source:
    """The samples or recordings of a study, and where their data lies. An opener fills in the table."""

    path: Path
    reading: Reading
    """The settings, with any that the data itself has settled."""
    labelled: bool
    """Whether the labels are read, and checked for a comparison."""
    trained: TrainingFormat | None = None
    cells: "Cells | None" = None
    """The content of ``path``, if it is a table that was already read."""
    sheets: list[Path] = field(default_factory=list)
    """The tables that describe the subjects and sessions of a folder."""
    log: ReadLog = field(default_factory=ReadLog)
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Some of the study's ``COLUMNS``, as text. Its index counts the rows, with those that are left out."""
    covariates: dict[str, list[str]] = field(default_factory=dict)
    """By title, a text for each row."""
    files: dict[int, SampleFile] = field(default_factory=dict)
    """By row, unless ``path`` holds all the samples."""
    load_arrays: Callable[[], list[Array]] = list
    """If ``path`` holds all the samples: reads the array of each row."""
    header: FileData | None = None
    """If ``path`` holds all the samples: what it says of each, with a ``placeholder`` for the values."""
    edges: list[str] | None = None
    """For a table of triangles, the titles of their columns."""
    label_type: type = str
    """What the file's labels were before they became text: ``str``, ``int`` or ``bool``."""

    @property
    def reads_labels(self) -> bool:
        return self.labelled or bool(self.trained and self.trained.needs_labels)

    @property
    def holds_recordings(self) -> bool:
        """Whether a file can give several samples."""
        files = self.files.values()
        return bool(files) and (self.reading.cuts or any(RECORDING.matches(file.path) for file in files))

    @property
    def scans(self) -> dict[str, SampleFile]:
        """The NIfTI scans, by their ids."""
        return {self.table["id"][row]: file for row, file in self.files.items() if SCAN.matches(file.path)}


def open_source(
    path: Path,
    reading: Reading,
    labelled: bool = True,
    trained: TrainingFormat | None = None,
    cells: "Cells | None" = None,
) -> Source:
    """At least one sample, with what else is wrong in its ``log``; or else an error that lists it all."""
    source = Source(Path(path), reading, labelled, trained, cells)
    if not source.path.is_file() and not source.path.is_dir():
        cause = "is not a file." if source.path.exists() else "does not exist."
        raise FileError(path, cause, f"Give {WHAT_IS_READ}.")
    with source.log.collecting():
        source = load(opener_of(source.path))(source)
    if source.table.empty:
        source.log.raise_errors(path)
        raise FileError(path, "holds no sample.")
    reading = source.reading
    _refuse_own_spaces(source)
    if labelled and are_numbers(source.table["label"].tolist(), reading) and not any(reading.events.values()):
        # Settled on the rows of the sheet: the windows of a recording would repeat its number like a class.
        source = replace(source, reading=reading.model_copy(update={"target": "numbers"}))
    if reading.asks_for_confounds or (trained and trained.layout and trained.layout.confounded):
        return replace(source, files={row: _with_confounds(file) for row, file in source.files.items()})
    return source


def open_file(source: Source) -> Source:
    """The file of a single sample or recording."""
    path, reading = source.path, source.reading
    if source.labelled and not (reading.events or RECORDING.matches(path)):
        raise InputError(f"It must be {WHAT_IS_READ}.")
    format_of(path, reading.kind)
    table = pd.DataFrame({"id": [path.name], "label": [""], STATED_SUBJECT: [subject_of(path)]})
    return replace(source, table=table, files={0: SampleFile(path, cells=source.cells)})


def open_epochs(epochs: Any, reading: Reading, trained: TrainingFormat) -> Source:
    """MNE's ``Epochs``, to be read as a file of them would be."""
    source = open_file(Source(Path("Epochs.fif"), reading, False, trained))
    return replace(source, files={0: SampleFile(source.path, epochs=epochs)})


def _refuse_own_spaces(source: Source) -> None:
    """Unless the atlas is named for that very subject."""
    owner = subject_of(source.reading.atlas) if source.reading.atlas else ""
    for file in source.scans.values():
        if is_in_own_space(file.path) and not (owner and owner == subject_of(file.path)):
            remedy = "Take a scan whose name has a standard space, as in space-MNI152NLin2009cAsym."
            raise FileError(file.path, "is in its subject's own space, where no common atlas fits.", remedy)


def _with_confounds(file: SampleFile) -> SampleFile:
    """A scan of fMRIPrep has its confounds beside it."""
    if file.confounds or not file.path.name.endswith((".nii", ".nii.gz")):
        return file
    return replace(file, confounds=confounds_beside(file.path))
