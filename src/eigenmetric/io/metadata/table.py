"""The metadata table while a study is read: all text, and checked in the same way for every format."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from eigenmetric.excluded_labels import NO_LABEL, excluding
from eigenmetric.io.log import ReadLog
from eigenmetric.io.metadata.names import (
    in_one_spelling,
    look_alikes,
    subjects_in_names,
    subjects_in_one_spelling,
)
from eigenmetric.io.metadata.targets import are_numbers, check_numbers, note_numbered_classes
from eigenmetric.io.settings import Reading
from eigenmetric.notes import counted, listing

STATED_SUBJECT = "stated subject"
"""A further column: the subject that a sheet, a BIDS name or a header gives, even if no fold goes by it."""
_GIVEN = ("label", "subject", "session", "site", "group", "split", STATED_SUBJECT)
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}


def new_table(ids: list[str], columns: Mapping[str, list[str] | None]) -> pd.DataFrame:
    """A row for each id, with those ``columns`` that a study has. Without labels, every label is empty."""
    table = {"id": ids, "label": [""] * len(ids)}
    table |= {name: cells for name in _GIVEN if (cells := columns.get(name))}
    if "split" in table:
        table["split"] = [_SPLITS.get(part.lower(), part) for part in table["split"]]
    return pd.DataFrame(table)


def cells_of(table: pd.DataFrame, name: str) -> list[str]:
    """A column; empty if the table lacks it."""
    return table[name].tolist() if name in table else []


def with_settled_names(
    columns: Mapping[str, list[str]], reading: Reading, log: ReadLog
) -> dict[str, list[str]]:
    """The same columns, with one spelling for each subject, group, session and site."""
    settled = dict(columns)
    for role in "group", "session", "site":
        if role in columns:
            settled[role] = in_one_spelling(columns[role], role, reading, log)
    if "subject" in columns:
        settled["subject"] = subjects_in_one_spelling(columns["subject"], reading, log)
    return settled


def unstated_subjects(columns: Mapping[str, list[str]], reading: Reading, log: ReadLog) -> list[str] | None:
    """Those that the ids or the paths show, where no column names them."""
    for role in filter(columns.__contains__, ("id", "path")):
        labels = columns.get("label", [""] * len(columns[role]))
        if found := subjects_in_names(columns[role], labels, reading, log):
            return found
    return None


def groups_of(
    columns: Mapping[str, list[str]], origin: str, labelled: bool, reading: Reading, log: ReadLog
) -> list[str] | None:
    """For a file that holds all the samples: its groups, or else its subjects."""
    subjects = None if reading.group_column else columns.get("subject")
    if "group" in columns or subjects is None:
        return columns.get("group")
    return subjects if not labelled or subjects_are_groups(subjects, origin, log) else None


def subjects_are_groups(subjects: list[str], origin: str, log: ReadLog) -> bool:
    """They are if there are several, and some have more than one sample."""
    if not 1 < len(set(subjects)) < len(subjects):
        return False
    log.note(f"The subjects of {origin} are the groups, which the default folds hold out whole.")
    return True


def labelled_rows(table: pd.DataFrame, reading: Reading, log: ReadLog) -> pd.DataFrame:
    """The rows that have a label to learn from. The others are noted."""
    asked = reading.exclude_labels
    if asked is None:
        _check_na(list(dict.fromkeys(table["label"])), log)
    if reading.spelling == "loose":
        table = table.assign(label=in_one_spelling(table["label"].tolist(), "label", reading, log))
    excluded = {"", *(label.casefold() for label in (NO_LABEL if asked is None else asked))}
    left_out = np.array([label.casefold() in excluded for label in table["label"]], dtype=bool)
    for label, ids in table[left_out].groupby("label", sort=False)["id"]:
        why = f"the label {label!r}" if label else "no label"
        log.note(f"Left out {counted(len(ids), 'sample')} with {why}: {listing(ids)}.")
    return table[~left_out]


def _check_na(labels: list[str], log: ReadLog) -> None:
    """R writes NA for a gap. In another letter case, or among labels as short, it may be a class."""
    words = [label for label in labels if label.isalpha() and label.casefold() not in NO_LABEL]
    among_codes = bool(words) and max(map(len, words)) <= len("NA")
    for label in labels:
        if label.casefold() == "na" and (label != "NA" or among_codes):
            log.error(
                f"The label {label!r} may be a class, or mark a missing label. To keep those samples, set "
                f"'reading.exclude_labels=[]'; to leave them out, set {excluding([], None)}."
            )


def check_ids(table: pd.DataFrame, place: str, log: ReadLog) -> None:
    """Refuse ids that name several samples. ``place`` is where the format keeps groups."""
    if twice := [sample or "(blank)" for sample, count in Counter(table["id"]).items() if count > 1]:
        log.error(f"Ids used more than once: {listing(twice)}. Put a subject's id in {place}.")


def check_table(table: pd.DataFrame, reading: Reading, log: ReadLog) -> None:
    """Log as an error what rules out a comparison, and as a note what its reader should know."""
    ids, labels, groups = (cells_of(table, name) for name in ("id", "label", "group"))
    numeric = are_numbers(labels, reading)
    if numeric:
        check_numbers(labels, ids, reading, log)
    else:
        _check_classes(labels, reading, log)
        note_numbered_classes(labels, reading, log)
    if missing := [sample for sample, group in zip(ids, groups, strict=False) if not group]:
        log.error(f"No group for {counted(len(missing), 'sample')}: {listing(missing)}. Fill it in.")
    elif groups and "split" not in table:
        if len(set(groups)) == 1:
            log.error("All samples are in one group, so none can be held out. Remove the groups.")
        elif not numeric and 1 < len(set(labels)) < len(ids):
            _check_spread(labels, groups, log)
    if "split" in table:
        _check_split(table, numeric, log)


def _check_classes(labels: list[str], reading: Reading, log: ReadLog) -> None:
    sizes = Counter(labels)
    if len(sizes) < 2:
        found = f"one class only ({listing(sizes)})" if sizes else "no sample with a label"
        log.error(f"There is {found}. At least two classes are needed.")
    elif max(sizes.values()) == 1:
        log.error(
            "Every sample has a label of its own. Labels must be classes and not ids; "
            "for measurements, write plain numbers and set reading.target=numbers."
        )
    for alike in look_alikes(labels) if reading.spelling == "auto" else []:
        log.error(
            f"The labels {listing(map(repr, alike))} differ in spelling only. If they are one class, set "
            "reading.spelling=loose; if not, set reading.spelling=exact."
        )


def _check_spread(labels: list[str], groups: list[str], log: ReadLog) -> None:
    """Groups are held out whole, so a class within one group is never both trained and tested on."""
    spread = Counter(label for label, _ in set(zip(labels, groups, strict=True)))
    confined = sorted(label for label, count in spread.items() if count == 1)
    if len(confined) == len(spread):
        log.error(
            "Each class lies in one group only, so every test would be of a class that was not trained on. "
            "A group is the subject, session or site whose samples are held out together, not the diagnosis "
            "or condition: that is the label. Give such groups, or set reading.group_column=none."
        )
    elif confined:
        log.note(
            "These classes lie in one group only, so cannot be predicted when it is held out: "
            f"{listing(confined, 500)}."
        )


def _check_split(table: pd.DataFrame, numeric: bool, log: ReadLog) -> None:
    parts = zip(table["id"], table["split"], strict=True)
    if odd := [f"{sample} ({part!r})" for sample, part in parts if part not in _SPLITS]:
        log.error(f'The split must be "train" or "test", but is neither for {listing(odd)}.')
        return
    train, test = table[table["split"] == "train"], table[table["split"] == "test"]
    if test.empty:
        log.error('The split has no "test" sample. Mark some, or remove the split to cross-validate.')
    if train["label"].nunique() < 2 <= table["label"].nunique():
        log.error('The "train" samples hold fewer than two classes. At least two are needed.')
    if not numeric and (unseen := sorted(set(test["label"]) - set(train["label"]))):
        log.note(f"These test labels have no training sample, so cannot be predicted: {listing(unseen)}.")
    if shared := sorted(set(cells_of(train, "group")) & set(cells_of(test, "group"))):
        log.note(f"These groups lie on both sides of the given split: {listing(shared)}.")
