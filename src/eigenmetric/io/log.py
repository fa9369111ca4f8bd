"""The errors and notes of a study, collected while it is read so that one message can list them all."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from eigenmetric.errors import FileError, InputError
from eigenmetric.notes import listing

_MOST_ERRORS = 50


@dataclass
class ReadLog:
    """What is wrong with a study, and what its user should know of how it was read."""

    errors: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def error(self, message: str) -> None:
        """Add an error of the study as a whole."""
        self.errors.append(InputError(message))

    def note(self, sentence: str) -> None:
        """Add a note on the study as a whole."""
        self.notes.append(sentence)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Add an ``InputError`` of the block to the errors, and go on after the block."""
        try:
            yield
        except InputError as error:
            # A traceback would keep the file's data in memory.
            error.__context__ = None
            self.errors.append(error.with_traceback(None))

    def raise_errors(self, subject: object) -> None:
        """Raise one error that lists them all, if there is any. Each cause is told once, with its files."""
        errors = list({str(error): error for error in self.errors}.values())
        if not errors:
            return
        groups = defaultdict(list)
        for error in errors:
            groups[(error.place, error.cause) if isinstance(error, FileError) else str(error)].append(error)
        lines = [_in_words(*group) for group in groups.values()]
        if len(lines) > 1:
            more = [f"and {len(lines) - _MOST_ERRORS} more."] if len(lines) > _MOST_ERRORS else []
            message = "\n  - ".join([f"{subject} has {len(lines)} errors:", *lines[:_MOST_ERRORS], *more])
        elif lines[0].startswith(str(subject)):
            message = lines[0]
        else:
            message = f"{subject}: {lines[0]}"
        listed = InputError(message)
        listed.errors = errors
        raise listed


def _in_words(first: InputError, *alike: InputError) -> str:
    text = str(first).replace("\n", "\n  ")
    others = [error.source for error in alike if isinstance(error, FileError)]
    return f"{text} The same holds for {listing(others, 5)}." if others else text
