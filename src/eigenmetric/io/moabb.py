"""A data set of MOABB as a study: the epochs of its paradigm, with where and when each was recorded."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, suggest
from eigenmetric.io.for_run import read_for_run
from eigenmetric.io.limits import check_array
from eigenmetric.io.moabb_settings import Moabb
from eigenmetric.study import Study

_PARADIGMS = {
    "imagery": "MotorImagery",
    "p300": "P300",
    "ssvep": "SSVEP",
    "cvep": "CVEP",
    "rstate": "RestingStateToP300Adapter",
}


def read_moabb(
    data: None, name: str, moabb: dict[str, Any], reading: dict[str, Any], train_groups: list[str]
) -> Study:
    """The epochs are MOABB's arrays, in its unit. They are then read as a file of arrays is."""
    settings, parts, tables = Moabb(**moabb), list[Array](), []
    with _downloads_as_allowed(name):
        dataset, paradigm = _dataset_and_paradigm(name, settings)
        for subject in settings.subjects or dataset.subject_list:
            epochs, labels, table = paradigm.get_data(dataset, [subject], return_epochs=True)
            parts.append(dataset.unit_factor * epochs.get_data())
            check_array(f"The epochs of {name} up to subject {subject}", sum(one.size for one in parts))
            # Events count in time points of the recording, whatever the epochs were resampled to.
            tables.append(table.assign(label=labels, onset=epochs.events[:, 0] / epochs._raw_sfreq))
    if len({one.shape[1:] for one in parts}) > 1:
        raise InputError(
            f"The subjects of {name} differ in their channels or their sampling rate. Set channels or "
            "resample in moabb.paradigm_settings."
        )
    table, rate = _placed(pd.concat(tables, ignore_index=True)), epochs.info["sfreq"]
    texts = {key: table[key].to_numpy(str) for key in ("id", "label", "subject", "session")}
    with TemporaryDirectory() as folder:
        file = Path(folder, f"{name}.npz")
        X = np.concatenate(parts).mT
        np.savez(file, X=X, channels=epochs.ch_names, sampling_rate=rate, allow_pickle=False, **texts)
        study = read_for_run(file, reading | {"time_axis": "rows"}, None, train_groups, "epochs")
    kept = table.set_index("id").loc[study.ids]
    recordings, duration = kept["recording"].to_numpy(str), np.full(len(kept), X.shape[1] / rate)
    ((low, high),) = paradigm.filters
    note = (
        f"MOABB's paradigm {type(paradigm).__name__} cut the epochs, after a filter from {low} to {high} Hz."
    )
    return replace(study, notes=[note, *study.notes]).with_columns(
        recording=recordings, origin=recordings, onset=kept["onset"].to_numpy(float), duration=duration
    )


def _dataset_and_paradigm(name: str, settings: Moabb) -> tuple[Any, Any]:
    from moabb import datasets, paradigms
    from moabb.datasets import fake

    dataset = _made([datasets, fake], name, settings.dataset_settings, "data set")
    if unknown := sorted(set(settings.subjects or []) - set(dataset.subject_list)):
        last = dataset.subject_list[-1]
        raise InputError(f"{name} has no subject {unknown[0]}; its last is {last}. Mend moabb.subjects.")
    chosen = settings.paradigm or _PARADIGMS.get(dataset.paradigm, dataset.paradigm)
    paradigm = _made([paradigms], chosen, settings.paradigm_settings, "paradigm")
    if not paradigm.is_valid(dataset):
        raise InputError(f"The paradigm {chosen} does not suit {name}. Choose another in moabb.paradigm.")
    if chosen.startswith("FilterBank") or len(paradigm.filters) > 1:
        raise InputError(f"{chosen} gives several bands. Take the plain paradigm, and set descriptor.bands.")
    return dataset, paradigm


def _made(modules: list[ModuleType], name: str, settings: dict[str, Any], noun: str) -> Any:
    classes = {key: one for module in modules for key, one in vars(module).items() if isinstance(one, type)}
    if name not in classes:
        raise InputError(f"MOABB has no {noun} {name!r}. {suggest(name, classes)}")
    try:
        return classes[name](**settings)
    except (TypeError, ValueError) as error:
        raise InputError(f"MOABB's {name} refuses its settings: {error}. Mend the key moabb.") from None


def _placed(table: pd.DataFrame) -> pd.DataFrame:
    """Each run is a recording, whose time counts from its first epoch."""
    recordings = table[["subject", "session", "run"]].astype(str).agg("/".join, axis=1)
    onsets = table["onset"].groupby(recordings)
    return table.assign(
        recording=recordings,
        id=recordings + "/" + (onsets.cumcount() + 1).astype(str),
        onset=table["onset"] - onsets.transform("min"),
    )


@contextmanager
def _downloads_as_allowed(name: str) -> Iterator[None]:
    """MOABB has no offline mode, so under ours each attempt to connect fails."""
    is_barred, attempts = os.environ.get("EIGENMETRIC_OFFLINE") == "1", []
    refusal = f"MOABB must download {name}, but the run is offline. Run it once with a network."

    def bar(event: str, arguments: Any) -> None:
        if is_barred and event in ("socket.connect", "socket.getaddrinfo"):
            attempts.append(event)
            raise InputError(refusal)

    sys.addaudithook(bar)
    try:
        yield
    except Exception as error:
        if attempts:
            raise InputError(refusal) from error
        raise
    finally:
        # Python cannot remove a hook.
        is_barred = False
