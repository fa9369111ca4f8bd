"""pyRiemann's pipelines as a careful user runs them: all classes count alike, and each setting is searched
on folds of the training data, which hold out whole groups where there are any."""

from typing import Any, ClassVar, Self

import numpy as np
from pyriemann.classification import MDM, FgMDM
from pyriemann.tangentspace import TangentSpace
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.svm import SVC

_N_FOLDS = 3


class _Tuned:
    scoring: ClassVar[str] = "balanced_accuracy"
    in_tangent_space: ClassVar[bool] = True
    """The tangent space takes no label, so it is fitted once for all the folds of the search."""

    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        """The estimator, and the values to search. Of equals, the first wins."""
        raise NotImplementedError

    def folds(self, y: np.ndarray, groups: np.ndarray | None) -> list[Any]:
        if groups is not None and min(len(set(groups[y == one])) for one in set(y)) >= _N_FOLDS:
            return list(StratifiedGroupKFold(_N_FOLDS).split(y, y, groups))
        return list(StratifiedKFold(_N_FOLDS).split(y, y))

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.tangent_ = TangentSpace().fit(X) if self.in_tangent_space else None
        X = self._features(X)
        self.search_ = GridSearchCV(*self.candidates(X, y), scoring=self.scoring, cv=self.folds(y, groups))
        self.search_.fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.search_.predict(self._features(X))

    def _features(self, X: np.ndarray) -> np.ndarray:
        return X if self.tangent_ is None else self.tangent_.transform(X)


class TunedMDM(_Tuned):
    in_tangent_space = False

    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        return MDM(), {"metric": ["riemann", "logeuclid"]}


class TunedFgMDM(_Tuned):
    in_tangent_space = False

    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        return FgMDM(), {"metric": ["riemann", "logeuclid"]}


class TunedLogistic(_Tuned):
    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        return LogisticRegression(class_weight="balanced", max_iter=1000), {"C": [1, 0.1, 10, 0.01, 100]}


class TunedLDA(_Tuned):
    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        priors = np.full(len(set(y)), 1 / len(set(y)))
        return LinearDiscriminantAnalysis("lsqr", priors=priors), {"shrinkage": ["auto", 0.5, 0.1, 0.9]}


class TunedSVM(_Tuned):
    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        usual = 1 / (X.shape[1] * X.var())
        return SVC(class_weight="balanced"), {"C": [1, 10, 100], "gamma": [usual, usual / 10, 3 * usual]}


class TunedRidge(_Tuned):
    scoring = "neg_mean_absolute_error"

    def candidates(self, X: np.ndarray, y: np.ndarray) -> tuple[Any, dict[str, list[Any]]]:
        return Ridge(), {"alpha": np.logspace(-2, 5, 15).tolist()}

    def folds(self, y: np.ndarray, groups: np.ndarray | None) -> list[Any]:
        if groups is None or len(set(groups)) < _N_FOLDS:
            return list(KFold(_N_FOLDS, shuffle=True, random_state=0).split(y))
        return list(GroupKFold(_N_FOLDS).split(y, y, groups))
