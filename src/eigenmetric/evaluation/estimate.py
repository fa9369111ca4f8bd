"""A figure with its interval, as the statistics give it and the report shows it."""

from dataclasses import dataclass
from math import nan


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, and the two-sided p-value of "it is zero". NaN where undefined."""

    value: float
    low: float = nan
    high: float = nan
    p_value: float = nan

    @property
    def sign(self) -> int:
        """1 if the whole interval lies above zero, −1 if below, and else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def scaled(self, scale: float) -> "Estimate":
        """In another unit."""
        return Estimate(scale * self.value, scale * self.low, scale * self.high, self.p_value)

    def in_points(self) -> "Estimate":
        """A fraction as per cent."""
        return self.scaled(100)


@dataclass(frozen=True)
class WithinLevels:
    """Balanced accuracy, or for numbers the correlation, among samples that share a level of a covariate."""

    estimate: Estimate
    chance: float
