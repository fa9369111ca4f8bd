"""The error that a user can mend, as opposed to a bug in the program."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file or sample, the cause and the remedy."""

    errors: Sequence["InputError"] = ()
    """Where the message lists several errors, each of them."""


class FileError(InputError):
    """Bad input in one file or sample. It reads "``source``, ``place``, ``cause`` ``remedy``"."""

    def __init__(self, source: object, cause: str, remedy: str = "", place: str = "") -> None:
        super().__init__(str(source), cause, remedy, place)
        self.source, self.cause, self.remedy, self.place = str(source), cause, remedy, place

    def __str__(self) -> str:
        subject = f"{self.source}, {self.place}," if self.place else self.source
        return f"{subject} {self.cause} {self.remedy}".rstrip()


def raise_errors(errors: Sequence[str], subject: str) -> None:
    """Raise one error that lists every error found in ``subject``, if there is any."""
    if len(errors) == 1:
        raise InputError(f"{subject}: {errors[0]}")
    if errors:
        raise InputError("\n  - ".join([f"{subject} has {len(errors)} errors:", *errors]))


def suggest(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them all."""
    words = sorted(known)
    close = get_close_matches(str(word), words, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(words)}." if words else "It takes none."
