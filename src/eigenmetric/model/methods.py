"""The table of methods and the table of classifiers.

Jobs get a class's path from here and never import this module, so a new line reruns nothing.
"""

from dataclasses import dataclass, field
from typing import Any

NEIGHBOURS = ("knn1", "knn3", "knn5", "knn7")
SELECTED = "selected"
"""The variant that chooses among a method's other variants on the training data."""
USUAL_LAST_STEPS = {"classification": (*NEIGHBOURS, "svm"), "regression": ("ridge",)}
"""For each kind of target, what follows a user's method that only transforms."""
MOST_FOR_ALL_PAIRS = 10_000
"""The training samples of a method that needs all their pairs. An SVM's kernel then takes 0.8 GB."""


@dataclass(frozen=True)
class Method:
    """A chain of learners, possibly empty, and the classifiers that follow it by default."""

    title: str
    learner: str | None = None
    """``module:Class`` within the package. The config key ``methods.<name>`` holds its settings."""
    classifiers: tuple[str, ...] = USUAL_LAST_STEPS["classification"]
    after: tuple[str, ...] = ()
    """Methods whose learners come first, each with its own settings."""
    metric: str | None = None
    """The distance that its classifiers use, if not log-Euclidean."""
    fixed: dict[str, Any] = field(default_factory=dict)
    """Settings of the learner that make the method what it is."""
    mines: bool = False
    """Whether the learner takes its triplets from the stage that mines them."""
    selector: str | None = None
    """The learner behind the variant ``selected``."""
    learns_metric: bool = True
    """Whether its gain answers the question if metric learning helps."""
    baseline: bool = False
    """Whether the gains of the other methods are measured from it."""
    problem: str = "classification"
    """The kind of target that it learns."""
    input: str = "matrices"
    """Or the raw "series", "pictures", or "epochs": series of one length and rate."""
    cites: tuple[str, ...] = ()
    """Where it was published, as keys of the report's list of references."""


@dataclass(frozen=True)
class Classifier:
    """A last step. The config key ``classifiers.<name>`` holds its settings."""

    title: str
    """Settings in braces are filled in."""
    path: str
    """``module:Class`` within the package."""
    votes: bool = False
    """Whether it is one of a family that differs in ``n_neighbors`` alone, of which tables show one."""
    weighs_classes: bool = False
    """Whether it has the setting ``class_weight``."""
    needs_all_pairs: bool = True
    """Whether its time grows with the square of the number of samples."""
    problem: str = "classification"


_RSR, _CDL = "estimators.metric_learning.rsr_ml:RSRML", "estimators.metric_learning.cdl:CDL"
_PCA, _LMNN = (
    "estimators.metric_learning.projection:PrincipalComponents",
    "estimators.metric_learning.cayley_klein.lmnn:LMNN",
)
_CK_LMNN = "estimators.metric_learning.cayley_klein.lmnn:CayleyKleinLMNN"

METHODS = {
    "log-euclidean": Method("Log-Euclidean", learns_metric=False, baseline=True, cites=("arsigny",)),
    "alpha-cml": Method(
        "α-CML",
        "estimators.metric_learning.alpha_cml.learner:AlphaCML",
        mines=True,
        selector="estimators.metric_learning.alpha_cml.selection:SelectedReading",
        cites=("zhou",),
    ),
    "alpha-nn": Method(
        "α-NN (ours)",
        "estimators.metric_learning.alpha_cml.learner:AlphaCML",
        fixed={"objective": "neighbours"},
    ),
    "alpha-guarded": Method(
        "α-CML, best step (ours)",
        "estimators.metric_learning.alpha_cml.learner:AlphaCML",
        ("knn1",),
        fixed={"stop": "accuracy"},
    ),
    "alpha-direct": Method(
        "P3 minimised directly",
        "estimators.metric_learning.alpha_cml.direct:DirectP3",
        ("knn1",),
        fixed={"stop": "accuracy"},
    ),
    "leml": Method("LEML", "estimators.metric_learning.leml:LEML", NEIGHBOURS, cites=("huang",)),
    "alpha-cml+leml": Method(
        "α-CML + LEML", None, NEIGHBOURS, after=("alpha-cml", "leml"), cites=("zhou", "huang")
    ),
    "le-itml": Method(
        "LE-ITML", "estimators.metric_learning.le_itml:LEITML", NEIGHBOURS, cites=("vemulapalli",)
    ),
    "rsr-ml": Method(
        "RSR-ML (Stein)",
        _RSR,
        ("knn1", "sparse"),
        metric="stein",
        fixed={"metric": "stein"},
        cites=("harandi",),
    ),
    "rsr-ml-airm": Method(
        "RSR-ML (affine-invariant)",
        _RSR,
        ("knn1",),
        metric="affine-invariant",
        fixed={"metric": "affine-invariant"},
        cites=("harandi",),
    ),
    "cdl": Method("CDL (LDA)", _CDL, ("knn1",), fixed={"variant": "lda"}, cites=("wang",)),
    "cdl-pls": Method("CDL (PLS)", _CDL, ("largest",), fixed={"variant": "pls"}, cites=("wang",)),
    "cov-jh": Method("Cov-J_H", None, ("jh-svm",), learns_metric=False),
    "lcc": Method(
        "Local clustering coefficients",
        "estimators.preprocessing.local_clustering:LocalClustering",
        ("svm",),
        learns_metric=False,
    ),
    "stein": Method("Stein", metric="stein", learns_metric=False),
    "cholesky": Method("Cholesky", metric="cholesky", learns_metric=False),
    "affine-invariant": Method(
        "Affine-invariant", None, NEIGHBOURS, metric="affine-invariant", learns_metric=False
    ),
    "log-cholesky": Method("Log-Cholesky", None, NEIGHBOURS, metric="log-cholesky", learns_metric=False),
    "power-euclidean": Method(
        "Power-Euclidean", None, NEIGHBOURS, metric="power-euclidean", learns_metric=False
    ),
    "bures-wasserstein": Method(
        "Bures-Wasserstein", None, NEIGHBOURS, metric="bures-wasserstein", learns_metric=False
    ),
    "tangent": Method(
        "Tangent space",
        "estimators.preprocessing.tangent_space:TangentSpace",
        ("logistic",),
        learns_metric=False,
        cites=("barachant",),
    ),
    "mdm": Method("Minimum distance to mean", None, ("mdm",), learns_metric=False, cites=("barachant",)),
    "spectral": Method("SpectralMetric", "estimators.metric_learning.spectral.learner:SpectralMetric"),
    "auto": Method("AutoMetric", "estimators.metric_learning.auto_metric.learner:AutoMetric"),
    "auto-classifier": Method("AutoClassifier", None, ("auto-classifier",)),
    "auto-decoder": Method("AutoDecoder", None, ("auto-decoder",), learns_metric=False, input="epochs"),
    "tangent-ridge": Method(
        "Tangent space",
        None,
        ("ridge",),
        learns_metric=False,
        baseline=True,
        problem="regression",
        cites=("barachant",),
    ),
    "auto-regressor": Method("AutoRegressor", None, ("auto-regressor",), problem="regression"),
    "class-alpha": Method("Class-specific α", None, ("class-alpha",)),
    "log-pca": Method("PCA of log-vectors", _PCA, NEIGHBOURS, learns_metric=False),
    "lmnn-log": Method("LMNN on log-vectors", _LMNN, NEIGHBOURS, after=("log-pca",), cites=("weinberger",)),
    "ck-log": Method("CK-LMNN on log-vectors", _CK_LMNN, NEIGHBOURS, after=("log-pca",), cites=("bi",)),
    "euclidean": Method("Euclidean", _PCA, NEIGHBOURS, learns_metric=False, baseline=True),
    "lda": Method(
        "Shrinkage LDA",
        "estimators.metric_learning.projection:ShrinkageLDA",
        NEIGHBOURS,
        after=("euclidean",),
    ),
    "mmc": Method("MMC", "estimators.metric_learning.cayley_klein.mmc:MMC", NEIGHBOURS, after=("euclidean",)),
    "ck-mmc": Method(
        "CK-MMC",
        "estimators.metric_learning.cayley_klein.mmc:CayleyKleinMMC",
        NEIGHBOURS,
        after=("euclidean",),
    ),
    "lmnn": Method("LMNN", _LMNN, NEIGHBOURS, after=("euclidean",)),
    "ck-lmnn": Method("CK-LMNN", _CK_LMNN, NEIGHBOURS, after=("euclidean",)),
}

CLASSIFIERS = {
    **dict.fromkeys(NEIGHBOURS, Classifier("{n_neighbors}-NN", "estimators.classifiers.knn:KNN", votes=True)),
    "svm": Classifier("SVM", "estimators.classifiers.svm:SVM", weighs_classes=True),
    "logistic": Classifier(
        "logistic regression",
        "estimators.classifiers.logistic:Logistic",
        weighs_classes=True,
        needs_all_pairs=False,
    ),
    "mdm": Classifier("nearest mean", "estimators.classifiers.mdm:MDM", needs_all_pairs=False),
    "sparse": Classifier("sparse coding", "estimators.classifiers.sparse_coding:SparseCoding"),
    "largest": Classifier(
        "largest output", "estimators.classifiers.largest_score:LargestScore", needs_all_pairs=False
    ),
    "jh-svm": Classifier("SVM", "estimators.classifiers.kernel_covariance:CovJHSVM"),
    "auto-classifier": Classifier(
        "AutoClassifier", "estimators.ensemble.classifier:AutoClassifier", needs_all_pairs=False
    ),
    "auto-decoder": Classifier("AutoDecoder", "decoder.decoder:AutoDecoder", needs_all_pairs=False),
    "ridge": Classifier(
        "ridge regression",
        "estimators.tangent_ridge:TangentRidge",
        needs_all_pairs=False,
        problem="regression",
    ),
    "auto-regressor": Classifier(
        "AutoRegressor",
        "estimators.ensemble.regressor:AutoRegressor",
        needs_all_pairs=False,
        problem="regression",
    ),
    "class-alpha": Classifier(
        "its own rule", "estimators.metric_learning.spectral.class_specific:ClassSpecificAlpha"
    ),
}
