"""A model for each subject, as the protocols within-subject and across-sessions train them."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.model.input_spec import InputSpec
from eigenmetric.model.model import Model
from eigenmetric.spellings import plain
from eigenmetric.study import take


class SubjectModels(BaseEstimator):
    """Labels each sample by the model of its subject, whom ``groups`` names.

    Parameters
    ----------
    models : dict of str to Model
        By a digest of the subject's name, so that the file holds no name.
    salt : str
        Part of each digest.
    """

    __metadata_request__predict: ClassVar[dict[str, bool]] = {"groups": True}
    __metadata_request__predict_proba: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, models: dict[str, Model], salt: str) -> None:
        self.models = models
        self.salt = salt

    @property
    def spec(self) -> InputSpec | None:
        return next(iter(self.models.values())).spec

    @property
    def classes_(self) -> Array:
        return np.unique(np.concatenate([model.classes_ for model in self.models.values()]))

    def of(self, subject: object) -> Model:
        """The model of one subject, whose name may be spelled in another way than in the training data."""
        for spelling in _spellings(str(subject)):
            if (key := _digest(self.salt, spelling)) in self.models:
                return self.models[key]
        raise InputError(
            f"Each subject has a model of its own, but none was trained for {str(subject)!r}. Check the "
            "name or, for a new subject, use `eigenmetric adapt`."
        )

    def rows_by_model(self, groups: Any, n: int) -> Iterator[tuple[Array, Model]]:
        if groups is None or np.shape(groups) not in ((), (n,)):
            raise InputError(
                "Each subject has a model of its own, so each sample needs its subject. Give the data a "
                "column subject; in Python, pass groups=..., or call load(path, subject=...)."
            )
        names = np.broadcast_to(np.asarray(groups).astype(str), n)
        return ((np.flatnonzero(names == name), self.of(name)) for name in np.unique(names))

    def predict(self, X: Any, groups: Any = None, **params: Any) -> Array:
        """``groups`` has each sample's subject, or is the one subject of all."""
        return self._joined(X, groups, params, lambda model, *part, **told: model.predict(*part, **told))

    def predict_proba(self, X: Any, groups: Any = None, **params: Any) -> Array:
        """A class that a subject's training data lacked gets 0."""

        def of_all_classes(model: Model, part: Any, **told: Any) -> Array:
            return model.predict_proba(part, **told) @ (model.classes_[:, None] == self.classes_)

        return self._joined(X, groups, params, of_all_classes)

    def _joined(self, X: Any, groups: Any, params: dict[str, Any], answer: Callable[..., Array]) -> Array:
        X = next(iter(self.models.values())).described(X)
        parts = list(self.rows_by_model(groups, len(X)))
        answers = [
            answer(
                model,
                take(X, rows),
                **{name: np.asarray(cells, object)[rows] for name, cells in params.items()},
            )
            for rows, model in parts
        ]
        return np.concatenate(answers)[np.concatenate([rows for rows, _ in parts]).argsort()]


def subject_models(by_name: Mapping[str, Model], salt: str) -> SubjectModels:
    """Names are kept letter for letter only where two differ in nothing else."""
    is_loose = len({_spellings(name)[1] for name in by_name}) == len(by_name)
    return SubjectModels(
        {_digest(salt, _spellings(name)[is_loose]): one for name, one in by_name.items()}, salt
    )


def _spellings(name: str) -> tuple[str, str]:
    return f"exact {name}", f"loose {plain(name)}"


def _digest(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt} {text}".encode()).hexdigest()
