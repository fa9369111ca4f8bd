"""Give every sample the same channels, in the same order and the same units."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.errors import FileError
from eigenmetric.io.channel_names import place_of, reference_of
from eigenmetric.io.log import ReadLog
from eigenmetric.io.regions import Layout, Regions
from eigenmetric.io.series.channels import numbered
from eigenmetric.io.series.electrodes import MOST_BAD
from eigenmetric.io.settings import Reading
from eigenmetric.notes import counted, listing

_PREFIXES = {"f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3}
_SCALED = re.compile(f"([{''.join(_PREFIXES)}]?)(V|T|A|T/m)")


class ChannelMatcher:
    """Takes the samples one by one, so that none need be held. ``finish`` logs what holds across them."""

    def __init__(self, reading: Reading, layout: Layout | None = None, fills: bool = False) -> None:
        """``layout`` is that of a trained model. Without one, the samples are training data and settle it.

        If that model ``fills`` channels in, a few flat ones get noise, which stands in for them until then.
        """
        self._fills = fills
        self.filled: dict[str, list[int]] = {}
        """By sample: their places among the kept channels."""
        self._reading, self.first_layout, self._square = reading, layout, False
        self._training = layout is None
        self._titles: list[str] | None = layout.names if layout and layout.named else None
        self._flat: dict[int, list[tuple[str, str]]] = defaultdict(list)
        self._beyond_interpolation: set[int] = set()
        self.has_flat = False
        """Whether the last sample lacks a channel that is kept."""
        self._count = 0
        self._by_position: list[str] = []
        self._reordered: list[str] = []
        self._converted: list[str] = []

    @property
    def layout(self) -> Layout:
        """With the names of the first sample that has any."""
        assert self.first_layout is not None
        return (
            replace(self.first_layout, names=self._titles, named=True) if self._titles else self.first_layout
        )

    def match(self, sample: str, regions: Regions, square: bool = False) -> Array:
        """The series of a sample, or its ``square`` matrix, with the channels of the layout."""
        self._square = square
        layout = self.first_layout = self.first_layout or _layout_of(regions, self._reading)
        if regions.confounded != layout.confounded:
            raise FileError(
                f"Sample {sample}",
                f"has {'' if regions.confounded else 'no '}confounds, unlike the first training sample.",
                "Give them for all samples or for none, in a sheet's column titled confounds.",
            )
        if layout.parts != regions.parts:
            has, wants = (listing(parts) or "one part" for parts in (regions.parts, layout.parts))
            raise FileError(f"Sample {sample}", f"has {has}, but the first training sample has {wants}.")
        order = self._order(sample, regions, layout)
        excluded = self._reading.exclude_regions
        wanted = [i for i, name in enumerate(layout.names) if name not in excluded]
        flat = [i for i in (wanted if self._training else layout.kept) if order[i] in regions.flat]
        self.has_flat = False
        if (
            flat
            and self._fills
            and not square
            and len(flat) <= max(1, MOST_BAD * len(layout.kept)) < len(layout.kept) - 1
        ):
            self.filled[sample], regions = [layout.kept.index(i) for i in flat], _with_noise(regions)
        else:
            for i in flat:
                self._flat[i].append((sample, regions.flat[order[i]]))
            self.has_flat = not set(flat).isdisjoint(layout.kept)
            self._beyond_interpolation.update(() if regions.can_interpolate else flat)
        self._count += 1
        columns = [
            part * regions.count + order[i] for part in range(len(regions.parts) or 1) for i in layout.kept
        ]
        values = regions.series
        if columns != list(range(values.shape[1])):
            values = values[np.ix_(columns, columns)] if self._square else values.take(columns, axis=1)
        factors = self._factors(sample, regions.units, order) if regions.units and layout.units else None
        return values if factors is None else values * factors

    def remedies(self) -> tuple[list[str], list[str]]:
        """Of the channels that are bad in only some recordings, those to interpolate and those to leave out.

        Neither, if there are none, or if too many would be lost.
        """
        if not (self._training and self.first_layout and self._reading.flat_regions == "auto"):
            return [], []
        names, partly = (
            self.first_layout.names,
            sorted(i for i, cases in self._flat.items() if len(cases) < self._count),
        )
        lost = [
            i
            for i in partly
            if i in self._beyond_interpolation
            or not self._reading.interpolate
            or 2 * len(self._flat[i]) > self._count
        ]
        if len(lost) > max(1, MOST_BAD * len(names)) or len(names) - len(lost) < 2:
            return [], []
        return [names[i] for i in partly if i not in lost], [names[i] for i in lost]

    def finish(self, log: ReadLog, unasked: Sequence[str] = ()) -> None:
        """Log what shows only across the samples. The ``unasked`` channels were not excluded by the user."""
        if not self._count:
            return
        reading, layout = self._reading, self.layout
        assert self.first_layout is not None
        if unknown := [name for name in reading.exclude_regions if name not in self.first_layout.names]:
            log.error(
                f"reading.exclude_regions names {listing(unknown)}, "
                f"but there are {listing(self.first_layout.names)}."
            )
        asked = [name for name in reading.exclude_regions if name not in unasked]
        notes = [f"Left out as asked: {listing(asked)}."] if asked else []
        for sample, places in self.filled.items():
            named = listing(layout.names[layout.kept[place]] for place in places)
            notes.append(
                f"{sample} has no signal in {named}, which the model fills in from the other channels."
            )
        if self._converted:
            notes.append(f"Converted to the units of the first training sample: {listing(self._converted)}.")
        if self._titles and self._by_position and self._reordered and self._training:
            log.error(
                f"{listing(self._by_position)} name no channels, and {listing(self._reordered)} have them in "
                "another order than the rest. So no order can be assumed. Give every file its header."
            )
        elif self._titles and self._by_position:
            notes.append(f"Matched by position, for lack of channel names: {listing(self._by_position)}.")
        elif not self._training and not layout.named and not layout.edges:
            notes.append("The channels are matched by position, since the training data named none.")
        log.notes += notes + self._check_flat(log, notes)

    def _order(self, sample: str, regions: Regions, layout: Layout) -> list[int]:
        """Where each of the layout's columns stands in a sample: by name, or by position without names."""
        if regions.names is None or self._titles is None:
            if regions.count != len(layout.names):
                raise FileError(
                    f"Sample {sample}",
                    f"has {regions.count} columns, where {len(layout.names)} are expected.",
                )
            if regions.names is None:
                self._by_position.append(sample)
            elif self._training:
                self._titles = regions.names
            return list(range(regions.count))
        places = {
            name: place for name in self._titles if (place := place_of(name, regions.names)) is not None
        }
        spared = self._reading.exclude_regions
        lacks = listing(name for name in self._titles if name not in places and name not in spared)
        adds = listing(
            name for i, name in enumerate(regions.names) if i not in places.values() and name not in spared
        )
        if lacks or adds or len(set(places.values())) < len(places):
            differences = [f"{verb} {text}" for verb, text in (("lacks", lacks), ("adds", adds)) if text]
            raise FileError(
                f"Sample {sample}",
                "has other columns than the first training sample that names them: it "
                f"{' and '.join(differences)}.",
                "List those that all have in reading.channels, match them by reading.rename or, if these "
                "are no names, set reading.header=false.",
            )
        pairs = [(name, regions.names[place]) for name, place in places.items()]
        unlike = next((pair for pair in pairs if len(set(map(reference_of, pair)) - {""}) > 1), None)
        if unlike and not self._reading.reference:
            raise FileError(
                f"Sample {sample}",
                f"has another reference than the first training sample: {unlike[1]}, and not {unlike[0]}.",
                "Set reading.reference=average, which makes them comparable.",
            )
        if list(places.values()) != list(range(regions.count)):
            self._reordered.append(sample)
        return [places.get(name, -1) for name in self._titles]

    def _factors(self, sample: str, units: list[str], order: list[int]) -> Array | None:
        """What brings each kept channel to the layout's unit; None if all have it."""
        layout, factors = self.layout, []
        for i in layout.kept:
            has, wants = units[order[i]], (layout.units or [])[i]
            old, new = _SCALED.fullmatch(has), _SCALED.fullmatch(wants)
            if has != wants and not (old and new and old[2] == new[2]):
                raise FileError(
                    f"Sample {sample}", f"has {layout.names[i]} in {has}, not in {wants}.", "Convert it."
                )
            factors.append(_PREFIXES[old[1]] / _PREFIXES[new[1]] if old and new else 1.0)
        if set(factors) == {1.0}:
            return None
        self._converted.append(sample)
        return np.array(factors)

    def _check_flat(self, log: ReadLog, earlier: list[str]) -> list[str]:
        """Refuse channels that are flat in some samples. Return the notes on those that are in all."""
        assert self.first_layout is not None
        flat, notes = {self.first_layout.names[i]: cases for i, cases in self._flat.items()}, []
        if self._training and self._reading.flat_regions == "auto":
            always = defaultdict(list)
            for name in [name for name, cases in flat.items() if len(cases) == self._count]:
                always[flat.pop(name)[0][1]].append(name)
            notes = [
                f"Left out {counted(len(names), 'region')} {cause} in every sample: {listing(names, 500)}."
                for cause, names in always.items()
            ]
        cases = [
            f"Region {name} is {listing((f'{why} in {who}' for who, why in flat[name]), 5)}." for name in flat
        ]
        if cases and self._training:
            names = ", ".join([*self._reading.exclude_regions, *flat])
            log.error(
                f"{' '.join(cases)} Leave those samples out, or set 'reading.exclude_regions=[{names}]'."
            )
        elif cases:
            log.error(f"{' '.join(cases)} The model needs a signal in each of its regions.")
        elif len(self.first_layout.kept) < 2 and not (self._square and self.first_layout.kept):
            log.error(" ".join(["Fewer than two regions or columns have a signal.", *earlier, *notes]))
        return notes


def _with_noise(regions: Regions) -> Regions:
    """In each flat channel, about as strong as the other channels are."""
    series, deviations = regions.series.copy(), regions.series.std(axis=0)
    empty = deviations == 0
    series[:, empty] = np.median(deviations[~empty]) * np.random.default_rng(0).normal(
        size=(len(series), empty.sum())
    )
    return replace(regions, series=series)


def _layout_of(first: Regions, reading: Reading) -> Layout:
    """The layout of a study. Its first sample settles it, as only what is flat in all is left out."""
    names = first.names or first.numbers or numbered(first.count)
    dropped = first.flat if reading.flat_regions == "auto" else {}
    kept = [i for i, name in enumerate(names) if i not in dropped and name not in reading.exclude_regions]
    return Layout(
        names,
        kept,
        first.names is not None,
        first.confounded,
        first.parts,
        first.units,
        first.rate,
        types=first.types,
    )
