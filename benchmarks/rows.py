"""What is measured, and beside what."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A line of the table in docs/performance.md."""

    measure: str
    """The module and its function, which takes ``Data`` and gives a ``Measurement``."""
    data: str | None
    """The samples to prepare for it, in a process of their own."""
    work: str
    beside: str = ""
    multiple: bool = False
    """Whether the ratio is shown as a multiple of the time of ``beside``, and not as a speed-up."""
    on_request: bool = False
    """Too slow for every run: measured only where ``--only`` names it."""
    arguments: tuple[str | int, ...] = ()
    """What the function takes after ``Data``."""


_KNN = "Log-Euclidean 1-NN, 400 + 200 matrices"
_PAIRWISE = "pyRiemann's `pairwise_distance`"
_FLOOR = "the floor"
_TENTH = "a tenth of the samples"

_SIZES = {8: "tiles", 12: "tiles", 22: "trials", 43: "tiles", 90: "wide", 200: "wide", 400: "wide"}

ROWS = {
    **{
        f"eigh-{d}": Row(
            "decompositions:decompose", name, f"Decomposing, {d} × {d}", "NumPy's `eigh`", arguments=(name, d)
        )
        for d, name in _SIZES.items()
    },
    "knn": Row("distances:knn", "tiles", _KNN, "pyRiemann's `KNearestNeighbor`"),
    "knn-argmin": Row("distances:knn_argmin", "tiles", _KNN, f"{_PAIRWISE} and an argmin"),
    "affine-invariant": Row(
        "distances:affine_invariant", "tiles", "Affine-invariant distances, 400 × 200", _PAIRWISE
    ),
    "stein": Row("distances:stein", "tiles", "Stein distances, 400 × 200", _PAIRWISE),
    "bures-wasserstein": Row(
        "distances:bures_wasserstein", "tiles", "Bures-Wasserstein distances, 400 × 200", _PAIRWISE
    ),
    "alpha-cml": Row("learners:alpha_cml", "tiles", "`AlphaCML.fit`, 3,584 matrices", _FLOOR, multiple=True),
    "spectral": Row("learners:spectral", "tiles", "`SpectralMetric.fit`, the same", _FLOOR, multiple=True),
    "auto": Row("learners:auto", "tiles", "`AutoMetric.fit`, the same"),
    "align": Row("subjects:align", "trials", "`Align` on BCI IV 2a", "pyRiemann's `TLCenter`"),
    "classifier": Row(
        "subjects:classifier",
        "trials",
        "`AutoClassifier.fit`, 1,000 matrices of 22 × 22",
        "pyRiemann's tangent space with shrinkage LDA",
        multiple=True,
    ),
    "leave-one-out": Row(
        "folds:alpha_cml", "tiles", "α-CML, 1,920 leave-one-out folds", _FLOOR, multiple=True
    ),
    "lmnn": Row("lmnn:lmnn", "vectors", "`LMNN`, to an objective as low", "metric-learn"),
    "gabor": Row("gabor:gabor", "pictures", "Gabor covariances of a picture", "scikit-image's `gabor`"),
    "scale": Row(
        "scale:alpha_cml", "many_tiles", "`AlphaCML` and 1-NN, 35,840 matrices", _TENTH, multiple=True
    ),
    "scale-overlap": Row("scale:overlap", "many_tiles", "The same, with about n² triplets"),
    "scale-spectral": Row(
        "scale:spectral", "many_tiles", "`SpectralMetric` and 1-NN, 35,840 matrices", on_request=True
    ),
    "wide": Row("scale:wide_alpha_cml", "wide", "`AlphaCML` and 1-NN, 400 × 400"),
    "wide-spectral": Row(
        "scale:wide_spectral", "wide", "`SpectralMetric` and 1-NN, 400 × 400", on_request=True
    ),
    "scale-classifier": Row(
        "subjects:large_classifier",
        "many_tiles",
        "`AutoClassifier`, 10,000 matrices",
        arguments=("many_tiles", 10_000),
    ),
    "wide-classifier": Row(
        "subjects:large_classifier", "wide", "`AutoClassifier`, 400 × 400", arguments=("wide", 132)
    ),
    "one-trial": Row(
        "trial:one_trial",
        None,
        "One raw trial through a saved `AutoClassifier`",
        "pyRiemann's covariances, tangent space and logistic regression",
        multiple=True,
    ),
    "study": Row("runs:study", None, "`run --data`, 2,500 matrices of 8 × 8"),
    "many-classes": Row(
        "runs:many_classes", "tiles", "`run --data`, 500 classes", "5 classes", multiple=True, on_request=True
    ),
    "large-study": Row(
        "runs:large_study",
        None,
        "`run --data`, 500,000 matrices of 8 × 8",
        _TENTH,
        multiple=True,
        on_request=True,
    ),
    "wide-study": Row(
        "runs:wide_study",
        None,
        "`run --data`, 1,000 matrices of 400 × 400",
        _TENTH,
        multiple=True,
        on_request=True,
    ),
}
