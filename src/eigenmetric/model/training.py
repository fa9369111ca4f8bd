"""The training samples of a run's model, for ``predict --neighbours``.

They lie in a private file beside it.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra, from_logarithms, unvectorize


@dataclass(frozen=True)
class Training:
    ids: Array
    values: Array
    """The samples: (n, p) vectors of their matrix logarithms, or (n, time, channel) epochs."""
    metadata: dict[str, Array]
    """What the steps were told of each sample. Under ``subjects`` is whose model each belongs to."""

    @property
    def samples(self) -> Spectra | Array:
        """As the model takes them."""
        return from_logarithms(unvectorize(self.values)) if self.values.ndim == 2 else self.values

    @property
    def digest(self) -> str:
        """A model names its training samples by this."""
        return hashlib.sha256(self.values.tobytes() + "\0".join(self.ids.tolist()).encode()).hexdigest()

    def take(self, rows: Array) -> "Training":
        return Training(
            self.ids[rows], self.values[rows], {name: one[rows] for name, one in self.metadata.items()}
        )


def private_file(model: Path) -> Path:
    return model.with_suffix(".private.npz")
