"""The titles by which the columns of a sheet are recognised."""

from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.titled import title_key

NO_COLUMN = "none"
"""As the setting for a column: use none, whatever the titles are."""

# Titles are compared in lower case without spaces or punctuation. The first that is present is taken.
USUAL_TITLES = {
    "path": ("path", "paths", "filepath", "filename", "file"),
    "label": ("label", "labels", "class"),
    "group": ("group", "groups"),
    "subject": (
        *("participantid", "participant", "subjectid", "subject", "subjects"),
        *("subjid", "subj", "subid", "sub", "patientid", "patient"),
    ),
    "session": ("session", "sessionid", "ses"),
    "site": ("site", "siteid"),
    "split": ("split",),
    "id": ("id", "sampleid", "sample", "scandirid"),
    "confounds": ("confounds",),
    "skeleton": ("skeleton",),
    "events": ("eventsfile", "eventfile"),
}


def asked_titles(reading: Reading) -> dict[str, str]:
    """By role, the titles that the settings name."""
    titles = {
        role: getattr(reading, f"{role}_column") for role in ("label", "group", "session", "site", "id")
    }
    return {role: title for role, title in titles.items() if title}


def role_of(title: str) -> str | None:
    """The role that a column with this title usually plays."""
    return next((role for role, usual in USUAL_TITLES.items() if title_key(title) in usual), None)
