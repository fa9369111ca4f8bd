"""An estimator as a config names it. Light to import."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Step:
    path: str
    """``module:Class``, or ``file.py:Class`` for a user's own file."""
    settings: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    """That of a classifier in the config, such as "svm"."""

    @property
    def class_name(self) -> str:
        return self.path.rpartition(":")[2]
