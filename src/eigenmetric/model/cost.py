"""What a fit cost, and what it warned of."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Cost:
    """The processor time of some work, and its warnings."""

    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)


@contextmanager
def measured() -> Iterator[Cost]:
    """The cost of the block, filled in when it ends."""
    cost, start = Cost(), time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield cost
    cost.seconds = time.process_time() - start
    cost.warnings = list(dict.fromkeys(str(warning.message) for warning in caught))
