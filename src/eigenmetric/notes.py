"""Notes on what was read, and the wording of whatever is counted and listed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_NAMED = 30


@dataclass(frozen=True)
class Note:
    """Something that was assumed or left out in one file."""

    cause: str
    """The same for every file of which it holds, and without a full stop."""
    counts: str = ""
    """What differs from file to file, such as "3 of 180"."""
    source: str = ""
    """The file's name, for a note that is told of each file apart."""

    def __str__(self) -> str:
        text = f"{self.cause} ({self.counts})" if self.counts else self.cause
        return f"{self.source}: {text}." if self.source else text


def grouped_notes(notes_by_sample: Sequence[tuple[str, Sequence[Note]]]) -> list[str]:
    """A sentence for each cause, with the samples of which it holds."""
    groups: dict[Note, dict[Note, list[str]]] = defaultdict(lambda: defaultdict(list))
    for sample, notes in notes_by_sample:
        for note in dict.fromkeys(notes):
            groups[Note(note.cause, source=note.source)][note].append(sample)
    sentences = []
    for variants in groups.values():
        (first, samples), *others = variants.items()
        if first.source:
            sentences.append(str(first))
        elif others:
            each = sorted(f"{name} ({note.counts})" for note, names in variants.items() for name in names)
            sentences.append(f"{first.cause}: {listing(each, 500)}.")
        else:
            everywhere = len(samples) == len(notes_by_sample) > 1
            sentences.append(f"{first}: {'in every sample' if everywhere else listing(samples)}.")
    return sentences


def named_count(names: Sequence[str], noun: str) -> str:
    """Such as "2 files (a, b)". Names past the first 30 are only counted."""
    return f"{counted(len(names), noun)} ({listing(names, _NAMED)})"


def listing(names: Iterable[object], most: int = 20) -> str:
    """``names`` joined by commas, and the count of those past ``most``."""
    words = [str(name) for name in names]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as ``1 sample`` or ``2 samples``."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def printable(text: str) -> str:
    """Text for a terminal, without the control characters that a user's names may hold."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
