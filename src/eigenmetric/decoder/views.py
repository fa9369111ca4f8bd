"""Vectors of epochs that no label has touched, for a test against chance."""

from collections.abc import Iterator

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.decoder.evoked import Evoked
from eigenmetric.decoder.lines import Lines
from eigenmetric.decoder.representation import Representation
from eigenmetric.decoder.rhythms import BANDS, SENSORIMOTOR
from eigenmetric.decoder.signals import Signals, training_signals

_VIEWS: tuple[tuple[Representation, ...], ...] = ((SENSORIMOTOR,), BANDS, (Lines(),), (Evoked(),))


def views_of_epochs(epochs: Array, rate: float, domains: Array) -> Iterator[Array]:
    """(n, p) for each kind of effect that these epochs can hold. Each domain is measured against its mean."""
    signals, order = training_signals(epochs, rate), domains.argsort(kind="stable")
    parts = [signals[domains == name] for name in np.unique(domains)]
    for view in _VIEWS:
        if suited := [one for one in view if one.suits(signals)]:
            points = [np.vstack([_points(one, part) for part in parts])[order.argsort()] for one in suited]
            yield np.hstack([one / np.sqrt(max(one.var(axis=0).sum(), 1e-30)) for one in points])


def _points(representation: Representation, signals: Signals) -> Array:
    return representation.plain.embed(representation.referenced(signals)[1]).astype(float)
