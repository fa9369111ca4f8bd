"""Wording for whatever is counted and named."""

from collections.abc import Sequence

_NAMED = 30


def listing(names: Sequence[str], noun: str) -> str:
    """Such as "2 files (a, b)". Names past the first 30 are only counted."""
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return f"{len(names)} {noun}{'s' * (len(names) != 1)} ({', '.join(names[:_NAMED])}{more})"
