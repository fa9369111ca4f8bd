"""Names that are spelled in several ways: one class, one site, or one person on several visits."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePath

from eigenmetric.io.log import ReadLog
from eigenmetric.io.settings import Reading
from eigenmetric.notes import counted, listing
from eigenmetric.spellings import plain

_LETTER = r"[^\W\d_]"
_VISIT = re.compile(
    rf"""[\W_]*(?<!{_LETTER})(?:
        ses-[^\W_]+
        | (?:ses|sess|session|run|visit|scan|rest|day|week|month|wave|rep|repeat|timepoint|tp)[ _.-]?\d+
        | (?<=[\d_ -])[rtv]\d+
        | pre | post | baseline | follow[ _-]?up | retest
    )(?!{_LETTER})""",
    re.IGNORECASE | re.VERBOSE,
)
"""The part of a name that tells one visit or scan of a person from another."""
_WORDS_FOR_SUBJECT = ("sub", "subj", "subject", "participant")
_TO_KEEP_APART = "If they are not, set reading.spelling=exact."


def person(name: str) -> str:
    """Equal for the names of one subject, as "P001", "p1" and "sub-P001_ses-2"."""
    bare = _VISIT.sub("", name) or name
    return plain(
        re.sub(rf"^(?:{'|'.join(_WORDS_FOR_SUBJECT)})[\W_]*(?=\d)|^sub-", "", bare, flags=re.IGNORECASE)
    )


def look_alikes(names: Sequence[str], key: Callable[[str], str] = plain) -> list[list[str]]:
    """Each set of different names with one ``key``."""
    spellings = defaultdict(list)
    for name in dict.fromkeys(names):
        spellings[key(name)].append(name)
    return [alike for alike in spellings.values() if len(alike) > 1]


def in_one_spelling(
    names: list[str], noun: str, reading: Reading, log: ReadLog, key: Callable[[str], str] = plain
) -> list[str]:
    """With the first spelling in the place of each other one. ``noun`` says what they name."""
    sets = [] if reading.spelling == "exact" else look_alikes(names, key)
    if sets:
        examples = listing((" = ".join(alike[:4]) for alike in sets), 5)
        log.note(f"Names that are taken for one {noun}: {examples}. {_TO_KEEP_APART}")
    first = {name: alike[0] for alike in sets for name in alike}
    return [first.get(name, name) for name in names]


def subjects_in_one_spelling(names: list[str], reading: Reading, log: ReadLog) -> list[str]:
    """Names such as scan1 and scan2, of which little would be left, are compared with their numbers."""
    n_people = len(set(map(person, names)))
    return in_one_spelling(names, "subject", reading, log, person if n_people > 2 else plain)


def subjects_in_names(
    names: list[str], labels: list[str], reading: Reading, log: ReadLog
) -> list[str] | None:
    """The subjects that paths or ids such as P001_run1 and P001_run2 show. None if they show none."""
    if reading.spelling == "exact":
        return None
    found = [_without_visit(name, label) for name, label in zip(names, labels, strict=True)]
    keys = [plain(name) for name in found]
    if not all(found) or not len(set(labels)) < len(set(keys)) < len(set(names)):
        return None
    first = dict(zip(keys[::-1], found[::-1], strict=True))
    repeated = next(key for key in keys if keys.count(key) > 1)
    example = " and ".join([name for name, key in zip(names, keys, strict=True) if key == repeated][:2])
    log.note(
        f"Going by their names, the samples come from {counted(len(first), 'subject')}: {example} are taken "
        f"for one. If they are not, add a column subject or set reading.spelling=exact."
    )
    return [first[key] for key in keys]


def _without_visit(name: str, label: str) -> str:
    """Empty if nothing is left that could name a person."""
    path = PurePath(name.replace("\\", "/").removesuffix(".gz"))
    stem = path.stem if re.fullmatch(r"\.\d?[a-zA-Z]\w*", path.suffix) else path.name
    # In s1_fist and s1_open, the label is a task of subject s1. In control_1, it is part of the name.
    if label and not label.isdigit():
        stem = re.sub(rf"(?<=\d)[\W_]+{re.escape(label)}(?![^\W_])", "", stem, flags=re.IGNORECASE)
    stem, folder = (_VISIT.sub("", part).strip("/_-. ") for part in (stem, path.parent.as_posix()))
    return "/".join(filter(None, [folder, stem])) if stem or re.search(r"\d", PurePath(folder).name) else ""
