"""Made-up studies with the common flaws, written as a user would have them. Each can get a planted effect."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from eigenmetric.arrays import Array

_CHANNELS, _TIME_POINTS, _RATE = 6, 40, 32
Random = np.random.Generator


@dataclass(frozen=True)
class Truth:
    """What a test needs that is told the true design: the samples without the flaw, and what to shuffle."""

    series: list[Array] | Array
    """Each is (channel, time)."""
    labels: Array
    units: Array | None = None
    pools: Array | None = None
    covariate: Array | None = None


@dataclass(frozen=True)
class Written:
    path: Path
    truth: Truth
    reading: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    write: Callable[[Path, Random, float], Written]
    """Takes a folder, a generator and the size of the effect."""
    effect: float | None = None
    """That of its twin: about the least that the true design finds nine times in ten."""


def _mixing(random: Random, n: int, size: float) -> Array:
    return np.eye(_CHANNELS) + size * random.normal(size=(n, _CHANNELS, _CHANNELS))


def _series(random: Random, mixing: Array, raised: Array, length: int = _TIME_POINTS) -> Array:
    """The effect: the first channel's amplitude is ``raised`` by that share."""
    series = mixing @ random.normal(size=(len(mixing), _CHANNELS, length))
    series[:, 0] *= 1 + raised[:, None]
    return series


def _named(is_patient: Array) -> Array:
    return np.where(is_patient, "patient", "control")


def _stack(folder: Path, series: Array, labels: Array, **columns: Any) -> Path:
    known = {name: cells for name, cells in columns.items() if cells is not None}
    np.savez(folder / "study.npz", X=series @ series.mT / series.shape[2], y=labels, **known)
    return folder / "study.npz"


def _sheet(folder: Path, **columns: Any) -> Path:
    pd.DataFrame(columns).to_csv(folder / "study.csv", index=False)
    return folder / "study.csv"


def _tables(folder: Path, series: Any, names: list[str] | None = None) -> list[str]:
    names = names or [f"{number}.npy" for number in range(len(series))]
    for name, one in zip(names, series, strict=True):
        np.save(folder / name, one.T)
    return names


def _recording(path: Path, series: Array, onsets: Any = (), names: Any = (), lengths: Any = 0) -> str:
    import mne

    raw = mne.io.RawArray(1e-5 * series, mne.create_info(_CHANNELS, _RATE, "eeg"), verbose="error")
    raw.set_annotations(mne.Annotations(onsets, lengths, names)).save(path, verbose="error")
    return path.name


def nuisances(kind: int, folder: Path, random: Random, effect: float) -> Written:
    """Sites, subjects, sessions and age each mix the channels in their own way. The label never does."""
    has_sites, has_trials, has_drift = kind in (1, 3, 7), kind in (4, 5, 9), kind in (6, 9, 10)
    n_subjects = 8 if has_trials else int(random.integers(40, 80))
    repeats = random.integers(1, 5, n_subjects) if kind in (2, 3) else np.full(n_subjects, 1)
    repeats = np.where(np.arange(n_subjects) < 15, 1, 4) if kind == 8 else repeats
    subject = np.repeat(np.arange(n_subjects), 12 if has_trials else repeats)
    n, site, age = len(subject), subject % 4, random.normal(size=n_subjects)[subject]
    age = np.resize(np.linspace(-1.5, 1.5, 12), n) if kind == 9 else age
    session = np.arange(n) // 3
    leans = {
        6: 2 * age,
        8: np.where(subject < 15, 50, -50),
        9: 3 * age * (subject % 2 * 2 - 1),
        10: 0.6 * age,
    }
    lean = 1.5 * (site % 2 * 2 - 1) if has_sites else leans.get(kind, 0)
    drawn = lean + random.logistic(size=n)[{4: np.arange(n), 5: session, 9: np.arange(n)}.get(kind, subject)]

    def own(codes: Array, size: float) -> Array:
        return (_mixing(random, codes.max() + 1, size) - np.eye(_CHANNELS))[codes]

    mixed = np.eye(_CHANNELS) + own(subject, 0.15) + has_sites * own(site, 0.2)
    mixed += (kind == 5) * own(session, 0.15) + has_drift * age[:, None, None] * own(0 * site, 0.1)
    series = _series(random, mixed, np.zeros(n))
    labels = drawn.round(3) if kind == 7 else _named(drawn > 0)
    columns = {"groups": subject if n > n_subjects else None, "sites": site if has_sites else None}
    path = _stack(
        folder, series, labels, sessions=session % 4 if kind == 5 else None, age=age.round(3), **columns
    )
    return Written(path, Truth(series, labels))


def blocks(flaw: str, folder: Path, random: Random, effect: float) -> Written:
    """One recording of 4 to 16 blocks. The gains wander, each block has its state, or epochs overlap."""
    n_blocks, step, length = (
        16 if effect else 2 * random.integers(2, 9),
        *((1, 4) if flaw == "overlap" else (2, 1)),
    )
    block = np.arange(n_blocks * 8) // 8
    of_second = np.minimum(np.arange(len(block) * step + length) // (8 * step), n_blocks - 1)
    gains = np.zeros((len(of_second), _CHANNELS))
    if flaw == "drift":
        gains = 0.016 * random.normal(size=gains.shape).cumsum(axis=0)
    elif flaw == "state":
        gains = 0.1 * random.normal(size=(n_blocks, _CHANNELS))[of_second]
    gains[:, 0] += effect * (of_second % 2)
    signal = np.exp(gains.T).repeat(_RATE, axis=1) * random.normal(size=(_CHANNELS, len(gains) * _RATE))
    onsets, labels = step * np.arange(len(block)), _named(block % 2)
    _recording(folder / "one_raw.fif", signal, onsets, labels)
    epochs = [signal[:, onset * _RATE : (onset + length) * _RATE] for onset in onsets]
    reading = {"events": ["control", "patient"], "epoch": [0, length]}
    return Written(
        folder / "one_raw.fif", Truth(epochs, labels, block, covariate=onsets * (flaw == "drift")), reading
    )


def fixed_order(n_blocks: int, folder: Path, random: Random, effect: float) -> Written:
    """Eight subjects alternate in one order while an electrode settles. The twin of two blocks has both."""
    names, epochs, labels = [], list[Array](), list[str]()
    for subject, mixing in enumerate(_mixing(random, 8, 0.1)):
        is_task = (np.arange(24) * n_blocks // 24 + (subject if effect and n_blocks == 2 else 0)) % 2
        series = _series(random, np.array([mixing] * 24), effect * is_task, _RATE + 1)
        series[:, 1] *= 1 + 0.5 * np.exp(-np.arange(24) / 16)[:, None]
        signal = np.hstack([*np.pad(series, ((0, 0), (0, 0), (0, _RATE - 1)), mode="wrap")])
        names.append(_recording(folder / f"{subject}_raw.fif", signal, 2 * np.arange(24), _named(is_task)))
        epochs, labels = [*epochs, *series], [*labels, *_named(is_task)]
    subjects = np.arange(len(labels)) // 24
    units = 2 * subjects + (np.array(labels) == "patient")
    truth = Truth(epochs, np.array(labels), units, subjects, np.arange(len(labels)) % 24)
    reading = {"events": ["control", "patient"], "epoch": [0, 1]}
    return Written(_sheet(folder, path=names, subject=range(8)), truth, reading)


def repeated_scans(told: str, folder: Path, random: Random, effect: float) -> Written:
    """Thirty people with two scans each. What shows that is ``told``: spellings, files or nothing."""
    person, visit = np.divmod(random.permutation(60), 2)
    series, labels = (
        _series(random, _mixing(random, 30, 0.2)[person], effect * (person % 2), 200),
        _named(person % 2),
    )
    forms = {
        "spelling": [
            ("P{:03}", "p{:03}"),
            ("{:03}", "{}"),
            ("sub-{}_ses-1", "sub-{}_ses-2"),
            ("S{}", "S{}b"),
        ],
        "files": [("P{}_run1", "P{}_run2"), ("{}_1", "{}_2"), ("mri{}-early", "mri{}-late")],
    }.get(told)
    truth = Truth(series, labels, person)
    if forms is None:
        return Written(_stack(folder, series, labels), truth)
    form = forms[random.integers(len(forms))]
    names = [form[second].format(one) for one, second in zip(person, visit, strict=True)]
    if told == "spelling":
        return Written(_stack(folder, series, labels, subjects=names), truth)
    return Written(
        _sheet(folder, path=_tables(folder, series, [f"{name}.npy" for name in names]), label=labels), truth
    )


def copies(folder: Path, random: Random, effect: float) -> Written:
    is_patient = np.arange(40) % 2
    series, rows = _series(random, _mixing(random, 40, 0.1), effect * is_patient), random.permutation(80) % 40
    return Written(_stack(folder, series[rows], _named(is_patient)[rows]), Truth(series, _named(is_patient)))


def scan_length(folder: Path, random: Random, effect: float) -> Written:
    is_patient, mixing = np.arange(40) % 2, np.linalg.cholesky(0.75 * np.eye(_CHANNELS) + 0.25)
    series = _series(random, np.array([mixing] * 40), effect * is_patient, 80)
    names = _tables(
        folder, [one[:, : 40 if short else 80] for one, short in zip(series, is_patient, strict=True)]
    )
    return Written(
        _sheet(folder, path=names, label=_named(is_patient)), Truth(series[..., :40], _named(is_patient))
    )


def motion(folder: Path, random: Random, effect: float) -> Written:
    """Patients move more. Motion costs volumes of a slow signal, and adds noise that all regions share."""
    is_patient = np.arange(60) % 2
    moved = np.clip(0.15 + 0.08 * is_patient + 0.07 * random.normal(size=60), 0.01, None)
    series = lfilter([1], [1, -0.6], _series(random, _mixing(random, 60, 0.1), effect * is_patient, 80))
    series += 4 * moved[:, None, None] * random.normal(size=(60, 1, 80))
    displacements = moved[:, None] * random.exponential(size=(60, 80))
    for number, steps in enumerate(displacements):
        pd.DataFrame({"framewise_displacement": steps}).to_csv(folder / f"{number}.tsv", index=False)
    confounds, labels = [f"{number}.tsv" for number in range(60)], _named(is_patient)
    path = _sheet(folder, path=_tables(folder, series), label=labels, confounds=confounds)
    kept = [one[:, steps <= 0.5] for one, steps in zip(series, displacements, strict=True)]
    fewest = min(one.shape[1] for one in kept)
    return Written(path, Truth([one[:, :fewest] for one in kept], labels, covariate=moved), {"scrub": 0.5})


def bad_spans(in_windows: bool, folder: Path, random: Random, effect: float) -> Written:
    """Patients have more artefacts. With windows, those who have more also have more noise between them."""
    is_patient = np.arange(30) % 2
    n_bad = random.poisson(1.5 + 2 * is_patient).clip(0, 7) if in_windows else 2 * is_patient
    series = _series(random, _mixing(random, 30, 0.05), effect * is_patient, 12 * _RATE)
    series[:, 1] *= 1 + in_windows * 0.06 * n_bad[:, None]
    truth, names = (
        Truth(series[..., 7 * _RATE :].copy(), _named(is_patient), covariate=n_bad * in_windows),
        [],
    )
    for number, (one, seconds) in enumerate(zip(series, n_bad, strict=True)):
        one[:2, : seconds * _RATE] += 6 * random.normal(size=seconds * _RATE)
        names.append(_recording(folder / f"{number}_raw.fif", one, [0], ["BAD_muscle"], seconds))
    return Written(_sheet(folder, path=names, label=truth.labels), truth, {"window": 1} if in_windows else {})


def dressed_covariate(folder: Path, random: Random, effect: float) -> Written:
    is_patient = np.arange(100) % 2
    size = 1.5 * is_patient + random.normal(size=100)
    mixing = np.eye(_CHANNELS) + size[:, None, None] * (_mixing(random, 1, 0.05) - np.eye(_CHANNELS))
    series, volumes = (
        _series(random, mixing, effect * is_patient, 100),
        1_450_000 + (110_000 * size).astype(int),
    )
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta((200 * size).astype(int), "D")
    cells = [
        [f"{one:,}" for one in volumes],
        [f"{one / 1000} ml" for one in volumes],
        days.strftime("%d.%m.%Y"),
    ]
    path = _stack(folder, series, _named(is_patient), head=np.array(cells[random.integers(3)], str))
    return Written(path, Truth(series, _named(is_patient), covariate=size))


def numbered_scanners(folder: Path, random: Random, effect: float) -> Written:
    scanner = np.arange(120) // 10
    is_patient = random.random(120) < np.where(scanner % 2, 0.8, 0.2)
    series, order = (
        _series(random, _mixing(random, 12, 0.2)[scanner], effect * is_patient),
        random.permutation(120),
    )
    path = _stack(folder, series[order], _named(is_patient)[order], scanner=scanner[order])
    return Written(path, Truth(series, _named(is_patient), pools=scanner))


def own_effects(folder: Path, random: Random, effect: float) -> Written:
    subjects, is_task = (
        np.arange(200) // 20,
        random.permuted(np.tile(np.arange(20) % 2, (10, 1)), axis=1).ravel(),
    )
    own = (_mixing(random, 10, 0.08) - np.eye(_CHANNELS))[subjects] * (2 * is_task - 1)[:, None, None]
    series = _series(random, _mixing(random, 10, 0.1)[subjects] + own, effect * is_task)
    truth = Truth(series, _named(is_task), 2 * subjects + is_task, subjects)
    return Written(_stack(folder, series, truth.labels, subjects=subjects), truth)


def rare_class(folder: Path, random: Random, effect: float) -> Written:
    is_patient = random.permutation(2400) < 24
    series, labels = _series(random, _mixing(random, 2400, 0), effect * is_patient), _named(is_patient)
    rows = np.argsort(~is_patient, kind="stable")[:500]
    return Written(_stack(folder, series, labels), Truth(series[rows], labels[rows]))


def anomalous(folder: Path, random: Random, effect: float) -> Written:
    """Correlations, but for three of the oldest subjects, whose matrices are covariances."""
    ages = np.sort(random.lognormal(3, 0.4, 80)).round(1)
    series = _series(random, _mixing(random, 80, 0.1), np.zeros(80))
    series[:, 0] += effect * np.log(ages / 20)[:, None] * series[:, 1]
    series /= np.sqrt(np.square(series).mean(axis=2, keepdims=True))
    flawed = series * np.where(np.arange(80) >= 77, 0.7, 1)[:, None, None]
    return Written(_stack(folder, flawed, ages), Truth(series, ages))


_OF_NUISANCES = (
    *("independent samples", "sites that differ in their share of patients", "patients with several scans"),
    *("both of these", "trials within subjects", "sessions of one label within subjects"),
    *("an age that goes with the label", "a number to predict, and sites"),
    *(
        "few patients with one scan, many controls with four",
        "drift, and tasks in an order of each subject's own",
    ),
    "an age that goes with the label only weakly",
)
KINDS = {name: Kind(partial(nuisances, number)) for number, name in enumerate(_OF_NUISANCES)} | {
    "blocks under drift": Kind(partial(blocks, "drift"), 0.23),
    "blocks that each have a state of their own": Kind(partial(blocks, "state"), 0.27),
    "blocks of overlapping epochs": Kind(partial(blocks, "overlap"), 0.18),
    "two blocks in a fixed order": Kind(partial(fixed_order, 2), 0.14),
    "four blocks in a fixed order": Kind(partial(fixed_order, 4), 0.20),
    "one person under two spellings": Kind(partial(repeated_scans, "spelling"), 0.72),
    "one person only in the files' names": Kind(partial(repeated_scans, "files"), 0.61),
    "one person twice, without a name": Kind(partial(repeated_scans, "nothing"), 0.64),
    "copies": Kind(copies, 0.39),
    "shorter scans of the patients": Kind(scan_length, 0.23),
    "patients who move more": Kind(motion, 0.43),
    "bad spans in the patients' recordings": Kind(partial(bad_spans, False), 0.19),
    "more rejected windows of the patients": Kind(partial(bad_spans, True), 0.30),
    "a confound with separators, a unit or dates": Kind(dressed_covariate, 0.15),
    "scanners that are numbered": Kind(numbered_scanners, 0.25),
    "an effect of each subject's own": Kind(own_effects, 0.43),
    "a rare class": Kind(rare_class, 0.17),
    "anomalous matrices of the oldest": Kind(anomalous, 0.44),
}
