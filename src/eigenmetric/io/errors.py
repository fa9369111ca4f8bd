"""Collecting errors, so that one message lists them all and stays readable."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from eigenmetric.errors import InputError, raise_errors
from eigenmetric.notes import listing

_MOST_FAULTS = 50
_OPENING = re.compile(
    r"(Sample .+?|.+?\.\w+)([,:]? (?:has|holds|is|does|must|seems|line|needs) .*)", re.DOTALL
)


@contextmanager
def collecting(errors: list[str]) -> Iterator[None]:
    """Add an InputError of the block to ``errors``, and go on after the block."""
    try:
        yield
    except InputError as error:
        errors.append(str(error).replace("\n", "\n  "))


def raise_all(errors: list[str], subject: object) -> None:
    """Raise one error that lists each distinct error, if there is any."""
    distinct = _said_once(list(dict.fromkeys(errors)))
    if len(distinct) > _MOST_FAULTS:
        shown = [*distinct[:_MOST_FAULTS], f"and {len(distinct) - _MOST_FAULTS} more."]
        raise InputError("\n  - ".join([f"{subject} has {len(distinct)} errors:", *shown]))
    if len(distinct) == 1 and distinct[0].startswith(str(subject)):
        raise InputError(distinct[0])
    raise_errors(distinct, str(subject))


def _said_once(errors: list[str]) -> list[str]:
    """Errors that differ only in the file or the sample that they open with, as one."""
    alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for error in errors:
        found = _OPENING.match(error)
        alike[found[2] if found else error].append((found[1] if found else "", error))
    return [
        f"{first} The same holds for {listing((name for name, _ in rest), 5)}." if rest else first
        for (_, first), *rest in alike.values()
    ]
