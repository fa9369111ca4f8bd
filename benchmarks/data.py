"""The real samples that the rows work on, each set made once in a run."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenmetric.arrays import Array
from eigenmetric.datasets import bci_iv2a, brodatz, pubfig
from eigenmetric.datasets.locate import find, unavailable
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.pixels import grey_picture
from eigenmetric.study import Study, metadata_table

T = TypeVar("T")

PAPER_TILES = Descriptor.model_validate({"shrinkage": "none", "picture_size": 256, "tile_size": 32})


@dataclass(frozen=True)
class Data:
    """Where the data sets are, where this run keeps its arrays, and whether it is only a trial."""

    data_dir: Path
    work: Path
    quick: bool

    def pick(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def load(self, name: str) -> tuple[Array, Array]:
        """Samples and class codes, as the function ``name`` of this module makes them."""
        path = self.work / f"{name}.npz"
        if not path.exists():
            X, y = _MAKERS[name](self)
            partial = path.with_suffix(".partial.npz")
            np.savez(partial, X=X, y=y)
            partial.replace(path)
        with np.load(path) as arrays:
            return arrays["X"], arrays["y"]


def ranks_in_class(y: Array) -> Array:
    """Each sample's place in a seeded shuffle of its class, from which splits are cut."""
    order = np.lexsort((np.random.default_rng(0).random(len(y)), y))
    return order.argsort() - np.searchsorted(y[order], y)


def as_samples(pictures: Array) -> Study:
    names = np.arange(len(pictures)).astype(str)
    return Study("picture", list(pictures), metadata_table(id=names, label=names))


def pictures(data: Data) -> tuple[Array, Array]:
    """Brodatz pictures of 256 × 256 pixels. A trial takes the last few, which are hard to tell apart."""
    items = brodatz.read(found("brodatz", data.data_dir)).samples[data.pick(0, -6) :]
    return np.stack([grey_picture(item, 256) for item in items]), np.arange(len(items))


def tiles(data: Data) -> tuple[Array, Array]:
    """The paper's 64 Gabor covariances of each picture."""
    return _covariances(data, PAPER_TILES)


def many_tiles(data: Data) -> tuple[Array, Array]:
    """361 Gabor covariances of each picture, from smaller tiles that do not overlap."""
    changes = {"ridge": 1e-6, "picture_size": 304, "tile_size": 16}
    return _covariances(data, PAPER_TILES.model_copy(update=changes))


def wide(data: Data) -> tuple[Array, Array]:
    """400 × 400: the covariance of the patches of 20 × 20 pixels within each tile of 64 × 64."""
    greys = data.load("pictures")[0][-12:][: data.pick(None, 2)]
    regions = greys.reshape(-1, 4, 64, 4, 64).swapaxes(2, 3).reshape(-1, 64, 64)
    X = np.stack([np.cov(sliding_window_view(one, (20, 20)).reshape(-1, 400).T) for one in regions])
    return X + 1e-3 * np.eye(400), np.arange(len(X)) // 16


def vectors(data: Data) -> tuple[Array, Array]:
    """The features of PubFig."""
    samples = pubfig.read(found("pubfig", data.data_dir))
    return np.stack(samples.samples).astype(float), np.unique(samples.labels, return_inverse=True)[1]


def trials(data: Data) -> tuple[Array, Array]:
    """The 22 × 22 covariances of BCI IV 2a. A code is four times the subject's number, plus the class's."""
    samples = bci_iv2a.read(found("bci_iv2a", data.data_dir))
    assert samples.groups is not None
    subjects, classes = (np.unique(one, return_inverse=True)[1] for one in (samples.groups, samples.labels))
    step = data.pick(1, 7)
    return np.stack(samples.samples[::step]).astype(float), (4 * subjects + classes)[::step]


def _covariances(data: Data, descriptor: Descriptor) -> tuple[Array, Array]:
    described = describe(as_samples(data.load("pictures")[0]), descriptor)
    return np.stack(described.samples), described.labels.astype(int)


_MAKERS = {maker.__name__: maker for maker in (pictures, tiles, many_tiles, wide, vectors, trials)}


def found(name: str, data_dir: Path) -> Path:
    path = find(name, data_dir)
    if path is None:
        raise unavailable(name, data_dir, None)
    return path
