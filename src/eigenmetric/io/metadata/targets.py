"""Whether a data set's labels are classes, or numbers to predict."""

import re
from collections import Counter

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.spelling import is_number, is_whole, to_numbers
from eigenmetric.notes import listing

_FEW_CLASSES = 10


def are_numbers(labels: list[str], reading: Reading) -> bool:
    """Ages and scores would make a class of each value, most of them too small to learn."""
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


def check_numbers(
    labels: list[str], ids: list[str], reading: Reading, errors: list[str], notes: list[str]
) -> None:
    """Add what keeps the labels from being the targets of a regression."""
    if words := [
        f"{sample} ({label!r})" for sample, label in zip(ids, labels, strict=True) if not is_number(label)
    ]:
        errors.append(
            f"The labels are taken as numbers, but these samples have none: {listing(words)}. "
            "Mend them, or list them in reading.exclude_labels. If the labels are classes, "
            "set reading.target=classes."
        )
        return
    try:
        numbers = label_numbers(labels, ids)
    except InputError as error:
        errors.append(str(error))
        return
    if not np.isfinite(numbers).all():
        errors.append(f"The label of {ids[np.isfinite(numbers).argmin()]} is infinite. Mend it.")
    elif len(set(numbers)) < 2:
        errors.append("The labels hold fewer than two different numbers, so there is nothing to learn.")
    elif reading.target == "auto" and all(map(is_whole, labels)) and (np.diff(np.sort(numbers)) == 1).all():
        errors.append(
            "Every sample has a label of its own, and they count up like ids. "
            "Name the right column in reading.label_column or, to predict these, set reading.target=numbers."
        )
    else:
        notes.append(
            f"The labels are taken as numbers to predict, from {numbers.min():g} to {numbers.max():g}. "
            "If they are classes, set reading.target=classes."
        )


def note_numbered_classes(labels: list[str], reading: Reading, notes: list[str]) -> None:
    """Many numbers that each recur could be classes or scores."""
    classes = set(labels)
    if reading.target == "auto" and len(classes) > _FEW_CLASSES and all(map(is_number, classes)):
        notes.append(
            f"The labels are numbers, and are taken as {len(classes)} classes without an order. "
            "To predict them as numbers, set reading.target=numbers."
        )
