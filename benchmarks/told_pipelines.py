"""The standard pipelines for raw epochs. Each is told the paradigm, and for SSVEP the frequencies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mne.decoding import CSP, Vectorizer
from pyriemann.classification import MDM
from pyriemann.estimation import BlockCovariances, Covariances, XdawnCovariances
from pyriemann.tangentspace import TangentSpace
from scipy.signal import butter, sosfiltfilt
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import eigenmetric
from eigenmetric.arrays import Array
from eigenmetric.features.prototypes import Prototypes

Bands = Sequence[tuple[float, float]]


def told(paradigm: str, shape: tuple[int, ...], rate: float, k: int, lines: list[float]) -> dict[str, Any]:
    """For ``k`` classes. The first is ``AutoClassifier`` on the matrices that the manual gives."""

    def bank(bands: Bands) -> Any:
        return FunctionTransformer(
            lambda X: np.concatenate([_filtered(X, one, rate) for one in bands], axis=1)
        )

    def lda() -> Any:
        return LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto", priors=np.full(k, 1 / k))

    def tangent() -> list[Any]:
        return [TangentSpace(), LogisticRegression(class_weight="balanced", max_iter=1000)]

    def usual(bands: Bands = ()) -> Any:
        return [eigenmetric.Covariances(bands=tuple(bands), sampling_rate=rate), eigenmetric.AutoClassifier()]

    def cca(bands: Bands) -> Any:
        return FunctionTransformer(lambda X: _correlations(X, bands, lines, rate))

    narrow, top = [(line - 1, line + 1) for line in lines], min(60, 0.45 * rate)
    harmonics = [(n * min(lines) - 2, top) for n in (1, 2, 3) if n * min(lines) < top - 5] if lines else []
    four_hertz = [make_pipeline(bank([(low, low + 4)]), CSP(4, reg="oas")) for low in range(4, 32, 4)]
    steps = {
        "ssvep": {
            "AutoClassifier": usual(narrow),
            "CCA, LDA": [cca(harmonics[:1]), lda()],
            "filter-bank CCA, LDA": [cca(harmonics), lda()],
            "filter bank, MDM": [bank(narrow), BlockCovariances(shape[0], "oas"), MDM()],
            "filter bank, TS, logistic": [bank(narrow), BlockCovariances(shape[0], "oas"), *tangent()],
        },
        "evoked": {
            "AutoClassifier": [
                FunctionTransformer(np.matrix_transpose),
                Prototypes(),
                eigenmetric.AutoClassifier(),
            ],
            "Xdawn, TS, logistic": [XdawnCovariances(4, estimator="oas"), *tangent()],
            "Xdawn, MDM": [XdawnCovariances(4, estimator="oas"), MDM()],
            "waveform, LDA": [Vectorizer(), StandardScaler(), lda()],
        },
        "imagery": {
            "AutoClassifier": usual([(8, 30)]),
            "CSP, LDA": [bank([(8, 30)]), CSP(6, reg="oas"), lda()],
            "filter-bank CSP, LDA": [make_union(*four_hertz), lda()],
            "TS, logistic": [bank([(8, 30)]), Covariances("oas"), *tangent()],
        },
        "emg": {
            "AutoClassifier": usual(),
            "CSP, LDA": [CSP(shape[0], reg="oas"), lda()],
            "TS, logistic": [Covariances("oas"), *tangent()],
        },
    }
    return {name: make_pipeline(*some) for name, some in steps[paradigm].items()}


def _filtered(epochs: Array, band: tuple[float, float], rate: float) -> Array:
    return np.ascontiguousarray(sosfiltfilt(butter(4, band, "bandpass", fs=rate, output="sos"), epochs))


def _correlations(epochs: Array, bands: Bands, lines: list[float], rate: float) -> Array:
    """For each line, the weighted squares of the first canonical correlations with three harmonics.

    The weights are those of Chen et al. (2015).
    """
    seconds, total = np.arange(epochs.shape[2]) / rate, np.zeros((len(epochs), len(lines)))
    for number, band in enumerate(bands, 1):
        signals = np.linalg.qr(_filtered(epochs, band, rate).mT)[0]
        for place, line in enumerate(lines):
            phases = 2 * np.pi * np.outer(seconds, [n * line for n in (1, 2, 3) if n * line < band[1]])
            waves = np.linalg.qr(np.hstack([np.sin(phases), np.cos(phases)]))[0]
            total[:, place] += (number**-1.25 + 0.25) * np.linalg.svdvals(waves.T @ signals)[:, 0] ** 2
    return np.log(total)
