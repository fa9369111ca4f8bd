"""The roster of samples that are cut from recordings: their labels, and what is held out together."""

from dataclasses import replace

from eigenmetric.errors import InputError
from eigenmetric.io.content import Content
from eigenmetric.io.metadata.roster import Roster, check_roster, labelled_rows
from eigenmetric.io.recordings.segments import Segment, tally
from eigenmetric.io.settings import Reading
from eigenmetric.notes import listing


class Recorded:
    """Grows by a recording at a time, from the roster that has a row for each."""

    def __init__(self, of_files: Roster, reading: Reading) -> None:
        self._of_files, self._reading = of_files, reading
        self._rows: list[int] = []
        self._ids: list[str] = []
        self._labels: list[str] = []
        self._origins: list[str] = []
        self._subjects: dict[int, str | None] = {}
        self._events: set[str] = set()
        self._by_event = False

    def add(
        self, row: int, name: str, segments: list[Segment], content: Content, labelled: bool
    ) -> list[str]:
        """Note the samples of one recording, and return their ids."""
        of_file, ids = self._of_files.labels[row], [self._of_files.ids[row] + one.name for one in segments]
        self._labels += [
            self._label(name, of_file, one.event, content) if labelled else "" for one in segments
        ]
        self._rows += [row] * len(segments)
        self._ids += ids
        self._origins += [self._of_files.ids[row] + one.cut_from for one in segments]
        self._subjects[row] = content.subject
        self._events |= {one.event for one in segments}
        return ids

    def roster(self, labelled: bool, errors: list[str], notes: list[str]) -> tuple[Roster, list[int]]:
        """That of the samples to use, and their places among all that were added."""
        reading = self._reading
        roster = replace(
            self._of_files.take(self._rows), ids=self._ids, labels=self._labels, origins=self._origins
        )
        if roster.subjects is None and len(set(self._subjects.values())) > 1:
            roster = replace(roster, subjects=self._owners())
        if not labelled:
            return replace(roster, groups=roster.groups or self._owners()), list(range(len(roster.ids)))
        roster = replace(roster, groups=roster.groups or self._groups(notes))
        if absent := [event for event in reading.events if event not in self._events]:
            errors.append(f"No recording has a sound epoch of {listing(absent)}. Mend reading.events.")
        if self._by_event and any(self._of_files.labels):
            notes.append("The events give the labels, so those of the sheet are not used.")
        if reading.window and roster.groups is None and roster.split is None:
            errors.append(
                "The windows of one recording must stay in one fold, so two or more recordings are needed."
            )
        rows = labelled_rows(roster, reading, notes)
        if self._by_event and reading.target == "auto":
            reading = reading.model_copy(update={"target": "classes"})
        check_roster(roster.take(rows), reading, errors, notes)
        return roster.take(rows), rows

    def _label(self, name: str, of_file: str, event: str, content: Content) -> str:
        reading = self._reading
        given = reading.events.get(event)
        if event and (given or not of_file):
            self._by_event = True
            return given or event
        if not of_file:
            raise InputError(
                f"{name} has no label. Give the sheet a column of labels, "
                "or set reading.events and reading.epoch. "
                f"Its events are {tally(content.events)}."
            )
        several = len(reading.events or {event.name for event in content.events}) > 1
        if event and several and not reading.label_column:
            raise InputError(
                "Both the sheet and the events could give the labels. For the sheet's, name its column in "
                "reading.label_column. For the events', give each its label, as in reading.events={T1: "
                "left, T2: right}."
            )
        return of_file

    def _owners(self) -> list[str]:
        """For each sample, the subject that its file names, or else the file."""
        return [self._subjects[row] or self._of_files.ids[row] for row in self._rows]

    def _groups(self, notes: list[str]) -> list[str] | None:
        """The subjects that the files name, or else the recordings; none for a single one."""
        subjects = set(self._subjects.values())
        # A user who asks for no groups still gets them for windows.
        if self._reading.group_column and not self._reading.window:
            return None
        if len(subjects) > 1:
            notes.append(
                "The subjects that the recordings name are the groups, so none is on both sides of a fold."
            )
            return self._owners()
        if not 1 < len(self._subjects) < len(self._rows):
            return None
        notes.append(
            "The recordings are the groups, so none is on both sides of a fold. If they come from several "
            "subjects, give the sheet a column subject."
        )
        return [self._of_files.ids[row] for row in self._rows]
