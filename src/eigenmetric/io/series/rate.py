"""The sampling rate of a series."""

from math import isclose

from eigenmetric.errors import FileError
from eigenmetric.io.settings import Reading
from eigenmetric.notes import Note


def settled_rate(of_file: float | None, reading: Reading, notes: list[Note]) -> float | None:
    """The rate in Hz. A setting wins over the file, with a note."""
    if of_file and reading.rate and not isclose(of_file, reading.rate, rel_tol=1e-3):
        notes.append(
            Note(
                f"The settings' {in_words(reading.rate)} is taken in place of the file's {in_words(of_file)}"
            )
        )
    return reading.rate or of_file


def in_words(rate: float) -> str:
    """A rate as its field says it: a slow series has a repetition time."""
    return f"sampling rate of {rate:g} Hz" if rate > 5 else f"repetition time of {1 / rate:g} s"


def needed_rate(name: object, rate: float | None, purpose: str) -> float:
    """The rate, or an error that says what needs it."""
    if rate is None:
        raise FileError(
            name,
            f"does not say how fast it was sampled, which {purpose} needs.",
            "Set reading.repetition_time in seconds, or reading.sampling_rate in Hz.",
        )
    return rate
