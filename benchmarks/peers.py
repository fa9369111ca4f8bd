"""What pyRiemann's users run. Where a peer can weigh its classes, it does, since the score is balanced."""

from typing import Any

import numpy as np
from pyriemann.classification import MDM, FgMDM
from pyriemann.preprocessing import Whitening
from pyriemann.tangentspace import TangentSpace
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from eigenmetric.arrays import Array


def classifiers(n_classes: int) -> dict[str, Any]:
    lda = LinearDiscriminantAnalysis(
        solver="lsqr", shrinkage="auto", priors=np.full(n_classes, 1 / n_classes)
    )
    return {
        "MDM": MDM(),
        "FgMDM": FgMDM(),
        "TS, logistic": make_pipeline(
            TangentSpace(), LogisticRegression(class_weight="balanced", max_iter=1000)
        ),
        "TS, LDA": make_pipeline(TangentSpace(), lda),
        "TS, RBF SVM": make_pipeline(TangentSpace(), SVC(class_weight="balanced")),
    }


def recentred(X: Array, groups: Array) -> Array:
    """Each group whitened by its own affine-invariant mean."""
    result = np.empty_like(X)
    for group in np.unique(groups):
        result[groups == group] = Whitening(metric="riemann").fit_transform(X[groups == group])
    return result
