"""Whether a data set's labels are classes, or numbers to predict."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.excluded_labels import excluding
from eigenmetric.io.log import ReadLog
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.spelling import is_number, is_whole, to_numbers
from eigenmetric.notes import listing

_FEW_CLASSES = 10


def are_numbers(labels: list[str], reading: Reading) -> bool:
    """Whether they are numbers to predict. Ages would make a class of each value, too small to learn."""
    if reading.target != "auto":
        return reading.target == "numbers"
    sizes = Counter(labels)
    numeric = [label for label in sizes if is_number(label)]
    # A few words among many numbers, such as "unknown", are errors and do not make classes of them.
    if len(numeric) <= _FEW_CLASSES or len(numeric) < 0.8 * len(sizes):
        return False
    alone = sum(sizes[label] == 1 for label in numeric)
    return alone >= len(numeric) / 10 or "age" in re.split(r"[\W_]", (reading.label_column or "").lower())


def label_numbers(labels: Array | list[str], ids: list[str] | None = None) -> Array:
    """(n,): labels as numbers, with a decimal point or a decimal comma."""
    places = [f"sample {sample}" for sample in ids or range(len(labels))]
    return to_numbers([[str(label)] for label in labels], places, "The labels")[:, 0]


def check_numbers(labels: list[str], ids: list[str], reading: Reading, log: ReadLog) -> None:
    """Log what keeps the labels from being the targets of a regression."""
    if words := [(sample, label) for sample, label in zip(ids, labels, strict=True) if not is_number(label)]:
        named = listing(f"{sample} ({label!r})" for sample, label in words)
        setting = excluding((label for _, label in words), reading.exclude_labels)
        log.error(
            f"The labels are taken as numbers, but these samples have none: {named}. "
            f"Mend them, or leave them out with {setting}. If the labels are classes, "
            "set reading.target=classes."
        )
        return
    try:
        numbers = label_numbers(labels, ids)
    except InputError as error:
        log.errors.append(error)
        return
    if not np.isfinite(numbers).all():
        log.error(f"The label of {ids[np.isfinite(numbers).argmin()]} is infinite. Mend it.")
    elif len(set(numbers)) < 2:
        log.error("The labels hold fewer than two different numbers, so there is nothing to learn.")
    elif reading.target == "auto" and all(map(is_whole, labels)) and (np.diff(np.sort(numbers)) == 1).all():
        log.error(
            "Every sample has a label of its own, and they count up like ids. "
            "Name the right column in reading.label_column or, to predict these, set reading.target=numbers."
        )
    else:
        log.note(
            f"The labels are taken as numbers to predict, from {numbers.min():g} to {numbers.max():g}. "
            "If they are classes, set reading.target=classes."
        )


def note_numbered_classes(labels: list[str], reading: Reading, log: ReadLog) -> None:
    """Say that many numbers which each recur are taken as classes, since they could be scores."""
    classes = set(labels)
    if reading.target == "auto" and len(classes) > _FEW_CLASSES and all(map(is_number, classes)):
        log.note(
            f"The labels are numbers, and are taken as {len(classes)} classes without an order. "
            "To predict them as numbers, set reading.target=numbers."
        )


def typed_labels(labels: list[str], label_type: type) -> Array:
    """Labels that were read as text: integers or booleans again, if their file holds such."""
    if label_type is bool:
        return np.array(labels) == "True"
    if label_type is int:
        with suppress(ValueError, OverflowError):  # a fraction, or a number past 64 bits, stays text
            return np.array([int(label) for label in labels], dtype=np.int64)
    return np.array(labels)
