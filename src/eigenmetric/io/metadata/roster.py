"""Who is in a data set: ids, labels, groups and split, checked the same way for every format."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any

from eigenmetric.io.metadata.targets import are_numbers, check_numbers, note_numbered_classes
from eigenmetric.io.settings import Reading
from eigenmetric.notes import counted, listing

_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}


@dataclass(frozen=True)
class Roster:
    """A text for each sample in each column."""

    ids: list[str]
    labels: list[str]
    groups: list[str] | None = None
    split: list[str] | None = None
    sessions: list[str] | None = None
    sites: list[str] | None = None
    subjects: list[str] | None = None
    origins: list[str] | None = None
    covariates: dict[str, list[str]] = field(default_factory=dict)

    @property
    def columns(self) -> dict[str, Any]:
        """All but the covariates."""
        return {name: cells for name, cells in vars(self).items() if name != "covariates"}

    def take(self, rows: list[int]) -> "Roster":
        """The roster of the samples at ``rows``."""
        columns = {name: cells and [cells[row] for row in rows] for name, cells in self.columns.items()}
        covariates = {title: [cells[row] for row in rows] for title, cells in self.covariates.items()}
        if columns["split"]:
            columns["split"] = [_SPLITS.get(part.lower(), part) for part in columns["split"]]
        return Roster(**columns, covariates=covariates)


def subjects_as_groups(subjects: list[str] | None, origin: str, notes: list[str]) -> list[str] | None:
    """The subjects, if there are several and some have more than one sample."""
    if subjects is None or not 1 < len(set(subjects)) < len(subjects):
        return None
    notes.append(f"The subjects of {origin} are the groups, so none is on both sides of a fold.")
    return subjects


def labelled_rows(roster: Roster, reading: Reading, notes: list[str]) -> list[int]:
    """The rows that have a label to learn from. The others are listed in ``notes``."""
    excluded = {"", *(label.casefold() for label in reading.exclude_labels)}
    left_out = defaultdict(list)
    for sample, label in zip(roster.ids, roster.labels, strict=True):
        if label.casefold() in excluded:
            left_out[f"the label {label!r}" if label else "no label"].append(sample)
    notes += [
        f"Left out {counted(len(ids), 'sample')} with {why}: {listing(ids)}." for why, ids in left_out.items()
    ]
    return [row for row, label in enumerate(roster.labels) if label.casefold() not in excluded]


def repeated_ids(ids: list[str], place: str) -> list[str]:
    """The error of ids that name several samples. ``place`` is where the format keeps groups."""
    twice = [sample or "(blank)" for sample, count in Counter(ids).items() if count > 1]
    return [f"Ids used more than once: {listing(twice)}. Put a subject's id in {place}."] if twice else []


def check_roster(roster: Roster, reading: Reading, errors: list[str], notes: list[str]) -> None:
    """Add to ``errors`` what rules out a comparison, and to ``notes`` what its reader should know."""
    numeric = are_numbers(roster.labels, reading)
    if numeric:
        check_numbers(roster.labels, roster.ids, reading, errors, notes)
    else:
        _check_classes(roster.labels, errors, notes)
        note_numbered_classes(roster.labels, reading, notes)
    notes += _look_alike(roster.groups or [], "groups")
    if roster.groups is not None:
        missing = [sample for sample, group in zip(roster.ids, roster.groups, strict=True) if not group]
        if missing:
            errors.append(f"No group for {counted(len(missing), 'sample')}: {listing(missing)}. Fill it in.")
        elif len(set(roster.groups)) == 1 and roster.split is None:
            errors.append("All samples are in one group, so none can be held out. Remove the groups.")
        elif roster.split is None and not numeric and 1 < len(set(roster.labels)) < len(roster.ids):
            _check_spread(roster.labels, roster.groups, errors, notes)
    if roster.split is not None:
        _check_split(roster, roster.split, numeric, errors, notes)


def _check_classes(labels: list[str], errors: list[str], notes: list[str]) -> None:
    sizes = Counter(labels)
    if len(sizes) < 2:
        found = f"one class only ({listing(sizes)})" if sizes else "no sample with a label"
        errors.append(f"There is {found}. At least two classes are needed.")
    elif max(sizes.values()) == 1:
        errors.append(
            "Every sample has a label of its own. Labels must be classes and not ids; "
            "for measurements, write plain numbers and set reading.target=numbers."
        )
    notes += _look_alike(labels, "labels")


def _check_spread(labels: list[str], groups: list[str], errors: list[str], notes: list[str]) -> None:
    """Groups are held out whole, so a class within one group is never both trained and tested on."""
    spread = Counter(label for label, _ in set(zip(labels, groups, strict=True)))
    confined = sorted(label for label, count in spread.items() if count == 1)
    if len(confined) == len(spread):
        errors.append(
            "Each class lies in one group only, so every test would be of a class that was not trained on. "
            "A group is the subject, session or site whose samples are held out together, not the diagnosis "
            "or condition: that is the label. Give such groups, or set reading.group_column=none."
        )
    elif confined:
        notes.append(
            "These classes lie in one group only, so cannot be predicted when it is held out: "
            f"{listing(confined, 500)}."
        )


def _look_alike(texts: list[str], noun: str) -> list[str]:
    """Notes on such as "Control" and "control", or "7", "07" and "7.0", which may be slips."""
    spellings = defaultdict(list)
    for text in dict.fromkeys(texts):
        spellings[_plainly(text)].append(repr(text))
    return [
        f"The {noun} {listing(alike)} differ in spelling only, and are kept apart."
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _plainly(text: str) -> object:
    try:
        number = Decimal(text.replace("−", "-").replace(",", "."))
    except InvalidOperation:
        return re.sub(r"[\s_-]", "", text.casefold())
    return number if number.is_finite() else text.casefold()


def _check_split(
    roster: Roster, split: list[str], numeric: bool, errors: list[str], notes: list[str]
) -> None:
    odd = [
        f"{sample} ({part!r})" for sample, part in zip(roster.ids, split, strict=True) if part not in _SPLITS
    ]
    if odd:
        errors.append(f'The split must be "train" or "test", but is neither for {listing(odd)}.')
        return
    train, test = (
        roster.take([i for i, part in enumerate(split) if part == side]) for side in ("train", "test")
    )
    if not test.ids:
        errors.append('The split has no "test" sample. Mark some, or remove the split to cross-validate.')
    if len(set(train.labels)) < 2 <= len(set(roster.labels)):
        errors.append('The "train" samples hold fewer than two classes. At least two are needed.')
    if not numeric and (unseen := sorted(set(test.labels) - set(train.labels))):
        notes.append(f"These test labels have no training sample, so cannot be predicted: {listing(unseen)}.")
    if shared := sorted(set(train.groups or ()) & set(test.groups or ())):
        notes.append(
            f"These groups lie on both sides of the given split, which can flatter scores: {listing(shared)}."
        )
