"""The training samples of a run's model, for ``predict --neighbours``.

They lie in a private file beside it.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.geometry.spectra import Spectra, from_logarithms, unvectorize
from eigenmetric.study import take


@dataclass(frozen=True)
class Training:
    ids: Array
    values: Array | list[Array]
    """The samples: (n, p) vectors of their matrix logarithms, or series as the model takes them."""
    metadata: dict[str, Array]
    """What the steps were told of each sample. Under ``subjects`` is whose model each belongs to."""

    @property
    def samples(self) -> Spectra | Array | list[Array]:
        """As the model takes them."""
        return (
            from_logarithms(unvectorize(np.asarray(self.values))) if self.values[0].ndim == 1 else self.values
        )

    @property
    def digest(self) -> str:
        """A model names its training samples by this."""
        digest = hashlib.sha256()
        for one in self.values:
            digest.update(one.tobytes())
        digest.update("\0".join(self.ids.tolist()).encode())
        return digest.hexdigest()

    def take(self, rows: Array) -> "Training":
        return Training(
            self.ids[rows], take(self.values, rows), {name: one[rows] for name, one in self.metadata.items()}
        )


def private_file(model: Path) -> Path:
    return model.with_suffix(".private.npz")
