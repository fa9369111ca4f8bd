"""The labels whose samples are left out, as ``reading.exclude_labels`` lists them."""

import json
import shlex
from collections.abc import Iterable, Sequence

NO_LABEL = ("pending", "withheld", "n/a", "na", "nan")
"""The default of ``reading.exclude_labels``."""


def excluding(labels: Iterable[str], asked: Sequence[str] | None) -> str:
    """The setting that leaves these labels out as well, ready for ``--set``.

    A list replaces the earlier one, so it repeats those that were ``asked`` for, or else the default.
    """
    names = list(dict.fromkeys([*labels, *(NO_LABEL if asked is None else asked)]))
    return shlex.quote(f"reading.exclude_labels={json.dumps(names, ensure_ascii=False)}")
