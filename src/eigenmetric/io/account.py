"""What the files were taken for: the notes that open a study, and the doubts that show across its samples."""

import re
from collections import defaultdict

import numpy as np

from eigenmetric.io.arrays.axes import time_axis_hint
from eigenmetric.io.arrays.stack import Stack
from eigenmetric.io.connectomes.matrices import is_symmetric
from eigenmetric.io.content import Content
from eigenmetric.io.fmri.atlas import Atlas
from eigenmetric.io.metadata.sheet import Sheet
from eigenmetric.io.series.cleaning import in_words
from eigenmetric.io.series.series import advice_on_bands
from eigenmetric.notes import counted, listing
from eigenmetric.study import Kind, Study

_COUNTS = re.compile(r" \((line |column )?\d[^()]*\)$")
"""Ends a remark whose numbers differ from file to file."""


class Account:
    """Told of each file as it is read."""

    def __init__(self, source: Sheet | Stack, atlas: Atlas | None) -> None:
        self._source, self._reading, self._atlas = source, source.reading, atlas
        self.notes: list[str] = []
        self._kind: Kind = "matrix"
        self._shapes: set[tuple[int, ...]] = set()
        self._rates: set[float | None] = set()
        self._remarks: dict[str, list[str]] = defaultdict(list)
        self._skewed: list[str] = []
        self._first_rows: set[tuple[float, ...] | None] = set()
        self._says_its_kind = False
        self._count = 0

    @property
    def rate(self) -> float | None:
        """The one that all the series share."""
        return next(iter(self._rates)) if len(self._rates) == 1 else None

    def add(self, sample: str, found: Study, notes: list[str], content: Content | None) -> None:
        """``found`` holds the samples of one file."""
        kind, items = found.kind, found.samples
        self._kind, self._count = kind, self._count + 1
        self._shapes |= {item.shape for item in items}
        self._rates.add(found.sampling_rate)
        for note in dict.fromkeys(notes):
            self._remarks[note].append(sample)
        self._says_its_kind = content is None or content.kind is not None
        if (
            kind == "matrix"
            and np.isfinite(items[0]).all()
            and not is_symmetric(items[0].astype(float), 1e-3)
        ):
            self._skewed.append(sample)
        headless = content and content.lines and content.names is None
        self._first_rows.add(tuple(content.values[0].tolist()) if content and headless else None)

    def check(self, errors: list[str], training: bool) -> None:
        """Refuse what all the samples together show to be misread."""
        reading = self._reading
        if self._skewed and reading.kind == "auto":
            errors.append(
                f"Square but not symmetric: {listing(self._skewed)}. Mend the matrices or, if these are time "
                "series, set reading.kind=series."
            )
        shapes = sorted(self._shapes)
        if (
            self._kind == "skeleton"
            and reading.kind == "auto"
            and not self._says_its_kind
            and shapes[-1][0] < shapes[-1][1]
        ):
            errors.append(
                f"The samples have shape {shapes[-1]}: as skeletons, more joints than frames. "
                f"{advice_on_bands(shapes[-1])} For skeletons, set reading.kind=skeleton."
            )
        row = next(iter(self._first_rows)) if len(self._first_rows) == 1 and self._count > 2 else None
        codes = row and len(set(row)) == len(row) > 1 and all(float(value).is_integer() for value in row)
        if codes and training and self._kind == "series" and reading.header is None:
            errors.append(
                "Every table opens with the same whole numbers. If they name the columns, "
                "set reading.header=true; "
                "if they are a time point, set it to false."
            )

    def opening(self, count: int) -> list[str]:
        """What was read, and how it was cleaned."""
        samples, shape = counted(count, "sample"), min(self._shapes)
        if self._kind == "series":
            return self._of_series(samples)
        if self._kind == "skeleton":
            doubt = (
                "" if self._says_its_kind or self._reading.kind != "auto" else f" {advice_on_bands(shape)}"
            )
            return [f"Read {samples} as skeletons of {shape[1]} joints.{doubt}"]
        if self._kind == "matrix":
            return [f"Read {samples} as {shape[0]} × {shape[0]} matrices."]
        return [f"Read {samples} as pictures."]

    def remarks(self) -> list[str]:
        """Each remark of a file once, with the files that it holds for."""
        alike: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for remark, samples in self._remarks.items():
            found = _COUNTS.search(remark)
            counts = found[0] if found else ""
            alike[remark.removesuffix(counts)][counts] = samples
        notes = []
        for remark, by_counts in alike.items():
            (counts, samples), *others = by_counts.items()
            if others:
                each = sorted(
                    f"{sample}{counts}" for counts, samples in by_counts.items() for sample in samples
                )
                notes.append(f"{remark}: {listing(each, 500)}.")
            elif remark.endswith("."):
                notes.append(remark)  # a skeleton's reader names the file itself
            else:
                everywhere = len(samples) == self._count > 1
                notes.append(f"{remark}{counts}: {'in every sample' if everywhere else listing(samples)}.")
        return [*notes, *self.notes]

    def _of_series(self, samples: str) -> list[str]:
        reading, atlas = self._reading, self._atlas
        lengths, width = sorted(shape[0] for shape in self._shapes), min(self._shapes)[1]
        span = " to ".join(dict.fromkeys(map(str, (lengths[0], lengths[-1]))))
        columns = "channels"
        if atlas and reading.atlas:
            columns = (
                f"{'region means' if atlas.maps is None else 'maps'} under the atlas {reading.atlas.name}"
            )
        rates = " or ".join(in_words(rate) for rate in sorted(filter(None, self._rates)))
        timing = f"{span} time points and a {rates}" if rates else f"{span} time points"
        notes = [f"Read {samples} as time series of {width} {columns}, with {timing}."]
        confounded = isinstance(self._source, Sheet) and self._source.entries[0].confounds
        chosen = listing(reading.confound_columns) or "in all columns of their tables"
        steps = {
            "detrended": reading.detrend,
            f"high-pass filtered at {reading.high_pass} Hz": reading.high_pass,
            f"low-pass filtered at {reading.low_pass} Hz": reading.low_pass,
            f"scrubbed where the head moved over {reading.scrub} mm": reading.scrub,
            f"rid of the confounds {chosen}": confounded and not reading.confound_strategy,
            f"rid of the confounds of the strategy {reading.confound_strategy}": (
                confounded and reading.confound_strategy not in (None, "none")
            ),
        }
        done = [step for step, used in steps.items() if used]
        notes.append(f"The series were {', '.join(done) or 'neither detrended nor filtered'}.")
        if reading.epoch:
            notes.append(
                f"An epoch runs from {reading.epoch[0]:g} to {reading.epoch[1]:g} s after its event."
            )
        if reading.window:
            notes.append(
                f"A window of {reading.window:g} s starts every {reading.window_step or reading.window:g} s."
            )
        if lengths[-1] < width and not self._says_its_kind:
            notes.append(time_axis_hint(reading))
        return notes
