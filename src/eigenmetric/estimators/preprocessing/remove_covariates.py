"""Remove what sites and covariates explain of the matrices."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.metadata_routing import UNUSED

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.estimators.base import Estimator
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.geometry.spectra import unvectorize, vectorize
from eigenmetric.geometry.validation import Form, as_logs, exponentiate, refuse_masked
from eigenmetric.notes import listing


class RemoveCovariates(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Regress each entry of the matrix logarithms on the covariates, and subtract the fit.

    The labels take no part. A fit that spared their effect would write that effect into each site's
    correction, and a classifier could then still tell the label from the site.

    ``covariates`` is (n, columns): numbers get a straight line, and text a mean for each level.

    Parameters
    ----------
    input, output : whether matrices come and go as SPD matrices or as their logarithms.
    """

    __metadata_request__fit: ClassVar[dict[str, Any]] = {"covariates": True, "groups": UNUSED}
    __metadata_request__transform: ClassVar[dict[str, bool]] = {"covariates": True}

    _input_ndim = (3,)
    _requires_y = False

    def __init__(self, *, input: Form = "spd", output: Form = "spd") -> None:
        self.input = input
        self.output = output

    @serial_blas()
    def fit(self, X: Any, y: Any = None, covariates: Any = None) -> Self:
        self._check_settings()
        points = vectorize(as_logs(X, self.input))
        self._note_shape(X)
        table = _table(covariates, len(points))
        self.levels_ = levels_of(table)
        terms = terms_of(table, self.levels_)
        self.centre_, self.spread_ = terms.mean(axis=0), np.where(np.ptp(terms, axis=0), terms.std(axis=0), 1)
        self.effects_ = np.linalg.pinv((terms - self.centre_) / self.spread_, rtol=1e-8) @ points
        return self

    @serial_blas()
    def transform(self, X: Any, covariates: Any = None) -> Array:
        self._check_fitted_on(X)
        logs = as_logs(X, self.input)
        table = _table(covariates, len(logs))
        if table.shape[1] != len(self.levels_):
            raise InputError(f"covariates has {table.shape[1]} columns, but fit had {len(self.levels_)}.")
        terms = terms_of(table, self.levels_)
        known = zip(table.T, self.levels_, strict=True)
        if new := sorted({cell for cells, levels in known if levels for cell in set(cells) - set(levels)}):
            warnings.warn(f"The training data had no {listing(new)}, so its effect stays in.", stacklevel=2)
        logs = logs - unvectorize(np.nan_to_num((terms - self.centre_) / self.spread_) @ self.effects_)
        return logs if self.output == "log" else exponentiate(logs)

    def fit_transform(self, X: Any, y: Any = None, covariates: Any = None) -> Array:
        return self.fit(X, y, covariates).transform(X, covariates)


def levels_of(table: Array) -> list[list[str]]:
    """For each column its sorted levels, or none if it holds numbers."""
    return [sorted(set(map(str, cells))) if isinstance(cells[0], str) else [] for cells in table.T]


def terms_of(table: Array, levels: list[list[str]]) -> Array:
    """(n, terms): each number, and an indicator of each level. These are NaN for an unknown level."""
    terms = [np.empty((len(table), 0))]
    for cells, known in zip(table.T, levels, strict=True):
        if known:
            marks = cells.astype(str)[:, None] == np.array(known)
            terms.append(np.where(marks.any(axis=1, keepdims=True), marks, np.nan))
        else:
            terms.append(cells.astype(float)[:, None])
    return np.hstack(terms)


def _table(covariates: Any, n: int) -> Array:
    if covariates is None or len(covariates) != n:
        raise InputError(
            "This model removes covariates, and needs a row of them for each sample. Use `eigenmetric "
            "predict`, or pass covariates=... under sklearn.set_config(enable_metadata_routing=True)."
        )
    refuse_masked(covariates, "covariates")
    return np.asarray(covariates, dtype=object).reshape(n, -1)
