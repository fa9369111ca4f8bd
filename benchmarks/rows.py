"""What is measured, and the targets that it is held to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """``must`` and ``aim`` are speed-ups over ``beside``; with ``multiple``, the most times its time."""

    measure: str
    """The module and its function, which takes ``Data`` and gives a ``Measurement``."""
    data: str
    work: str
    beside: str = ""
    must: float | None = None
    aim: float | None = None
    multiple: bool = False
    gigabytes: float | None = None
    seconds: float | None = None
    on_request: bool = False
    """Too slow for every run: measured only where ``--only`` names it."""


_KNN = "Log-Euclidean 1-NN, 400 + 200 matrices"
_PAIRWISE = "pyRiemann's `pairwise_distance`"
_FLOOR = "the floor"
_TENTH = "a tenth of the samples"

ROWS = {
    "knn": Row("distances:knn", "tiles", _KNN, "pyRiemann's `KNearestNeighbor`", 100, 200),
    "knn-argmin": Row("distances:knn_argmin", "tiles", _KNN, f"{_PAIRWISE} and an argmin", 1.3, 2),
    "affine-invariant": Row(
        "distances:affine_invariant", "tiles", "Affine-invariant distances, 400 × 200", _PAIRWISE, 2, 5
    ),
    "stein": Row("distances:stein", "tiles", "Stein distances, 400 × 200", _PAIRWISE, 3, 5),
    "bures-wasserstein": Row(
        "distances:bures_wasserstein", "tiles", "Bures-Wasserstein distances, 400 × 200", _PAIRWISE, 3, 5
    ),
    "alpha-cml": Row(
        "learners:alpha_cml", "tiles", "`AlphaCML.fit`, 3,584 matrices", _FLOOR, 8, 3, True, gigabytes=1.2
    ),
    "spectral": Row(
        "learners:spectral", "tiles", "`SpectralMetric.fit`, the same", _FLOOR, 10, 4, True, gigabytes=1.2
    ),
    "auto": Row("learners:auto", "tiles", "`AutoMetric.fit`, the same", gigabytes=2, seconds=180),
    "leave-one-out": Row(
        "folds:alpha_cml", "tiles", "α-CML, 1,920 leave-one-out folds", _FLOOR, 50, 15, True
    ),
    "lmnn": Row("lmnn:lmnn", "vectors", "`LMNN`, to an objective as low", "metric-learn", 15, 50),
    "gabor": Row(
        "gabor:gabor", "pictures", "Gabor covariances of a picture", "scikit-image's `gabor`", 30, 100
    ),
    "scale": Row(
        "scale:alpha_cml", "many_tiles", "`AlphaCML` and 1-NN, 35,840 matrices", _TENTH, 100, None, True, 4
    ),
    "scale-overlap": Row("scale:overlap", "many_tiles", "The same, with about n² triplets", gigabytes=4),
    "scale-spectral": Row(
        "scale:spectral",
        "many_tiles",
        "`SpectralMetric` and 1-NN, 35,840 matrices",
        gigabytes=4,
        on_request=True,
    ),
    "wide": Row("scale:wide_alpha_cml", "wide", "`AlphaCML` and 1-NN, 400 × 400", gigabytes=4),
    "wide-spectral": Row(
        "scale:wide_spectral", "wide", "`SpectralMetric` and 1-NN, 400 × 400", gigabytes=4, on_request=True
    ),
}
