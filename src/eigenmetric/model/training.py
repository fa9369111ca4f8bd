"""What the file of a run's model keeps of its training samples, for ``predict --neighbours``."""

from dataclasses import dataclass

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra, from_logarithms, unvectorize


@dataclass(frozen=True)
class Training:
    ids: Array
    values: Array
    """The samples: (n, p) vectors of their matrix logarithms, or (n, time, channel) epochs."""
    metadata: dict[str, Array]
    """What the steps were told of each sample."""

    @property
    def samples(self) -> Spectra | Array:
        """As the model takes them."""
        return from_logarithms(unvectorize(self.values)) if self.values.ndim == 2 else self.values
