"""What MNE does not tell of an EDF or BDF file: its units, its pauses, and annotations in any encoding.

The format is specified at edfplus.info.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from eigenmetric.errors import FileError
from eigenmetric.io.events.event import Annotation
from eigenmetric.io.tables.text import decode

_ANNOTATIONS = ("EDF Annotations", "BDF Annotations")
_ENTRY = re.compile(r"([+-]\d+\.?\d*)(?:\x15(\d+\.?\d*))?\x14(.*)\x14", re.DOTALL)


@dataclass(frozen=True)
class EdfHeader:
    labels: list[str]
    units: list[str]
    sizes: list[int]
    """The time points of each channel in a record."""
    width: int
    """The bytes of a value."""
    duration: float
    """That of a record, in seconds."""
    n_records: int
    """−1 if the recorder did not note it."""
    may_pause: bool
    start: float | None

    @property
    def signals(self) -> list[int]:
        return [i for i, label in enumerate(self.labels) if label not in _ANNOTATIONS]


def read_header(path: Path) -> EdfHeader:
    try:
        with path.open("rb") as file:
            top = file.read(256).decode("latin-1")
            count = int(top[252:].strip("\0"))
            rest = file.read(256 * max(count, 0))

        def fields(offset: int, width: int) -> list[str]:
            cells = (rest[offset * count + i * width :][:width] for i in range(count))
            return [cell.partition(b"\0")[0].strip().decode("latin-1") for cell in cells]

        duration, n_records = (cell.strip("\0") for cell in (top[244:252], top[236:244]))
        return EdfHeader(
            fields(0, 16),
            fields(96, 8),
            list(map(int, fields(216, 8))),
            3 if top[0] == "\xff" else 2,
            float(duration),
            int(n_records),
            top[195:197] == "+D",
            _start(top[168:184]),
        )
    except (OSError, ValueError) as error:
        raise FileError(path, f"is not a readable recording ({error}).", "Copy or export it again.") from None


def read_annotations(path: Path, header: EdfHeader) -> tuple[list[Annotation], list[float]]:
    """The annotations, and the second at which each record began. Both count from the first record."""
    ends, first = header.width * np.cumsum([0, *header.sizes]), 256 * (len(header.labels) + 1)
    channels = [i for i, label in enumerate(header.labels) if label in _ANNOTATIONS]
    annotations, starts = list[Annotation](), list[float]()
    with path.open("rb") as file:
        for record in range((path.stat().st_size - first) // ends[-1] if channels else 0):
            entries = list[bytes]()
            for i in channels:
                file.seek(first + record * ends[-1] + ends[i])
                entries += filter(None, file.read(ends[i + 1] - ends[i]).split(b"\0"))
            texts = (entry.decode() if entry.isascii() else decode(entry, path) for entry in entries)
            for place, found in enumerate(filter(None, map(_ENTRY.fullmatch, texts))):
                names = found[3].split("\x14")
                starts += [float(found[1])] if place == 0 and not names[0] else []
                # MNE writes an annotation of one channel as NAME@@CHANNEL.
                annotations += [
                    (float(found[1]), float(found[2] or 0), name.partition("@@")[0]) for name in names if name
                ]
    zero = starts[0] if starts else 0
    return [(onset - zero, length, name) for onset, length, name in annotations], [
        one - zero for one in starts
    ]


def _start(text: str) -> float | None:
    try:
        return datetime.strptime(text, "%d.%m.%y%H.%M.%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
