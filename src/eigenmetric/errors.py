"""The error that a user can mend, as opposed to a fault of the program."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file or sample, the cause and the remedy."""


def raise_faults(faults: Sequence[str], subject: str) -> None:
    """Raise one error that lists every fault found in ``subject``, if there is any."""
    if len(faults) == 1:
        raise InputError(f"{subject}: {faults[0]}")
    if faults:
        raise InputError("\n  - ".join([f"{subject} has {len(faults)} faults:", *faults]))


def suggest(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them all."""
    words = sorted(known)
    close = get_close_matches(str(word), words, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(words)}." if words else "It takes none."
