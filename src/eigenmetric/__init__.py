"""Metric learning on symmetric positive definite matrices.

The names in ``__all__`` are the whole public interface. They are imported on first use, so that
the command line starts without NumPy.
"""

from importlib import import_module
from typing import Any

__version__ = "2.0.0"

_PUBLIC = {
    "AdaptiveClassifier": "estimators.adaptive.classifier",
    "Align": "estimators.preprocessing.align",
    "AlphaCML": "estimators.metric_learning.alpha_cml.learner",
    "AutoClassifier": "estimators.ensemble.classifier",
    "AutoDecoder": "decoder.decoder",
    "AutoMetric": "estimators.metric_learning.auto_metric.learner",
    "AutoRegressor": "estimators.ensemble.regressor",
    "CDL": "estimators.metric_learning.cdl",
    "CayleyKleinLMNN": "estimators.metric_learning.cayley_klein.lmnn",
    "CayleyKleinMMC": "estimators.metric_learning.cayley_klein.mmc",
    "ClassSpecificAlpha": "estimators.metric_learning.spectral.class_specific",
    "Covariances": "features.covariances",
    "KNN": "estimators.classifiers.knn",
    "LEITML": "estimators.metric_learning.le_itml",
    "LEML": "estimators.metric_learning.leml",
    "LMNN": "estimators.metric_learning.cayley_klein.lmnn",
    "MDM": "estimators.classifiers.mdm",
    "MMC": "estimators.metric_learning.cayley_klein.mmc",
    "RSRML": "estimators.metric_learning.rsr_ml",
    "SVM": "estimators.classifiers.svm",
    "SpectralMetric": "estimators.metric_learning.spectral.learner",
    "TangentSpace": "estimators.preprocessing.tangent_space",
    "load": "model.files",
    "pairwise_distances": "geometry.distances",
    "read_study": "io.read_study",
    "save": "model.files",
}

__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
