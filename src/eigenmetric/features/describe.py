"""Apply a descriptor to samples."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.linalg import block_diag

from eigenmetric.arrays import Array
from eigenmetric.errors import InputError, raise_errors
from eigenmetric.features.bands import filled, in_bands
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.features.frames import flat_columns, frame_features, normalise
from eigenmetric.features.gist import gist
from eigenmetric.features.pixels import LARGEST_SIDE, grey_picture, pixel_features
from eigenmetric.features.representations import convert, represent
from eigenmetric.geometry.parallel import map_blocks
from eigenmetric.notes import named_count
from eigenmetric.progress import progress
from eigenmetric.study import Kind, Study

_SHAPES = {
    "matrix": "(d, d)",
    "vector": "(p,)",
    "series": "(time, channel)",
    "picture": "(height, width) or (height, width, 3)",
    "feature-map": "(channel, height, width)",
    "skeleton": "(time, joint, 3)",
}
_UNIT_RATIO = 20
"""Channels whose standard deviations differ by this factor are taken to have different units."""
_BATCH = 16
"""Samples between two steps of the progress bar."""


@dataclass
class _Outcome:
    """What one sample gave: a result for each tile (or one, under ""), remarks, or else an error."""

    results: dict[str, Array] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    error: str | None = None
    shrinkage: list[float] = field(default_factory=list)


def describe(study: Study, descriptor: Descriptor, filtered: list[list[Array]] | None = None) -> Study:
    """Matrices, vectors or series of features, or one error that lists every faulty sample.

    Each result depends on its own sample alone, so describing before splitting leaks nothing. Whether a
    matrix is positive definite is left to its decomposition, ``geometry.validation.as_spectra``.
    ``filtered`` has each series in the descriptor's bands, where they were filtered before they were cut.
    """
    if study.raw_kind:
        return study
    descriptor = descriptor.resolved(study.kind)
    outcomes, remarks = _outcomes(study, study.ids, descriptor, filtered), defaultdict(list)
    for name, outcome in zip(study.ids, outcomes, strict=True):
        for remark in outcome.remarks:
            remarks[remark].append(str(name))
    notes = [f"{named_count(names, 'sample')}: {remark}" for remark, names in remarks.items()]
    notes += _unit_warnings([_scaled(np.asarray(study.samples[0]), study)], study.kind, descriptor)
    study = replace(study, shrinkage=[share for outcome in outcomes for share in outcome.shrinkage])
    notes += shrinkage_notes(study.shrinkage) if study.file_format else []
    described = _assemble(replace(study, notes=[*study.notes, *notes]), outcomes, descriptor)
    return replace(described, kept_times={}, channels=_row_names(study, descriptor), raw_kind=study.kind)


def described_samples(study: Study, descriptor: Descriptor) -> Array:
    """Just the ``X`` of ``describe``. It spares the table, which takes longer than one trial does."""
    outcomes = _outcomes(study, range(len(study.samples)), descriptor.resolved(study.kind), None)
    return np.stack([result for outcome in outcomes for result in outcome.results.values()], dtype=float)


def _outcomes(
    study: Study, ids: Iterable[object], descriptor: Descriptor, filtered: list[list[Array]] | None
) -> list[_Outcome]:
    if not len(study.samples):
        raise InputError("There are no samples to describe.")
    items = [np.asarray(item) for item in study.samples]
    widths = Counter(_width(item, study.kind) for item in items)
    width = max(widths, key=lambda key: (key is not None, widths[key]))
    dropped = set(descriptor.drop_channels)
    if dropped and width and (max(dropped) > width or len(dropped) == width):
        raise InputError(f"`drop_channels` is {sorted(dropped)}, but the samples have {width} channels.")
    if study.n_bands > 1 and (dropped or descriptor.bands):
        raise InputError("The series are in bands already. Leave out `bands` and `drop_channels`.")
    if descriptor.representation == "prototypes" and len({len(item) for item in items}) > 1:
        raise InputError(
            "Prototypes need epochs of one length. Set reading.epoch, on recordings of one rate."
        )

    def one(row: int) -> _Outcome:
        try:
            _check(items[row], study.kind, width)
            bands = filtered[row] if filtered else _across_gaps(items[row], study, row, descriptor)
            return _describe_one(items[row], study, descriptor, bands)
        except InputError as error:
            return _Outcome(error=str(error))

    def many(start: int) -> list[_Outcome]:
        return map_blocks(lambda rows: one(start + rows.start), min(_BATCH, len(items) - start), 1)

    outcomes = many(0)
    for start in progress(range(_BATCH, len(items), _BATCH), "Features") if len(items) > _BATCH else ():
        outcomes += many(start)
    errors = defaultdict(list)
    for name, outcome in zip(ids, outcomes, strict=True):
        if outcome.error:
            errors[outcome.error].append(str(name))
    raise_errors([f"{named_count(names, 'sample')}: {cause}" for cause, names in errors.items()], "The data")
    return outcomes


def shrinkage_notes(shares: list[float]) -> list[str]:
    """A note if Ledoit and Wolf's rule has left little of the correlations."""
    if not shares or (np.median(shares) < 0.5 and max(shares) < 1):
        return []
    effect = (
        f"removes them all in {shares.count(1):,} of {len(shares):,} matrices"
        if 1 in shares
        else f"reduces them by {np.median(shares):.0%} in a typical matrix"
    )
    return [
        "Where the correlations between channels are weak compared with their noise, the automatic "
        f"shrinkage {effect}. To keep them, train with a fixed amount such as descriptor.shrinkage=0.1."
    ]


def _across_gaps(series: Array, study: Study, row: int, descriptor: Descriptor) -> list[Array] | None:
    """The bands of a series with scrubbed time points. To close its gaps would shift all frequencies."""
    if not (descriptor.bands and study.kept_times) or (kept := study.kept_times.get(study.ids[row])) is None:
        return None
    return [band[kept] for band in in_bands(filled(series, kept), descriptor.bands, study.sampling_rate)]


def _scaled(item: Array, study: Study) -> Array:
    """A matrix keeps its type, since its precision decides what counts as singular."""
    if study.scales is None:
        return item
    if study.kind == "matrix":
        return (item * np.outer(study.scales, study.scales)).astype(np.result_type(item, np.float32))
    return item * study.scales


def _unit_warnings(items: list[Array], kind: Kind, descriptor: Descriptor) -> list[str]:
    """A note if shrinking towards the identity would wipe out the channels with the smallest unit."""
    towards_identity = descriptor.shrinkage == "ledoit-wolf" or not isinstance(descriptor.shrinkage, str)
    if (
        kind not in ("series", "matrix")
        or not towards_identity
        or descriptor.representation in ("correlation", "kernel")
    ):
        return []
    variances = items[0].var(axis=0) if kind == "series" else np.diagonal(items[0])
    if variances.min() * _UNIT_RATIO**2 > variances.max():
        return []
    remedy = "shrinkage=scaled-ledoit-wolf" if kind == "series" else "representation=correlation"
    return [
        f"The channels differ in size by a factor above {_UNIT_RATIO}, so this shrinkage drowns the small "
        f"ones. descriptor.{remedy} does not."
    ]


def _row_names(study: Study, descriptor: Descriptor) -> list[str] | None:
    """What each row of a matrix stands for, where the samples name their channels."""
    if study.channels is None:
        return None
    names = [name for number, name in enumerate(study.channels, 1) if number not in descriptor.drop_channels]
    halves = {"motion": ("", " (change)"), "differences": (" (change before)", " (change after)")}
    rows = []
    for band in np.split(np.array(names), study.n_bands):
        rows += [f"{name}{half}" for half in halves.get(descriptor.features, ("",)) for name in band]
    return [f"{name} ({band})" for band in descriptor.band_names for name in rows] or rows


def _width(item: Array, kind: Kind) -> int | None:
    """The size that all samples must share, or None where ``item`` is not of ``kind``."""
    shape = item.shape
    if item.size == 0 or item.dtype.kind not in "biuf":
        return None
    if kind == "picture":
        return 0 if len(shape) >= 2 and shape[2:] in ((), (3,)) else None
    if kind == "feature-map":
        return shape[0] if len(shape) == 3 else None
    fits = {
        "matrix": len(shape) == 2 and shape[0] == shape[1],
        "vector": len(shape) == 1,
        "series": len(shape) == 2,
        "skeleton": shape[2:] == (3,),
    }
    return shape[:2][-1] if fits[kind] else None


def _check(item: Array, kind: Kind, width: int | None) -> None:
    found = _width(item, kind)
    if found is None:
        raise InputError(
            f"a {kind} is real numbers of shape {_SHAPES[kind]}, not {item.dtype} of {item.shape}."
        )
    if found != width:
        unit = {"skeleton": "joints", "vector": "values"}.get(kind, "channels")
        raise InputError(f"{found} {unit}, where most samples have {width}. All need the same.")
    if item.dtype.kind == "f" and not np.isfinite(item).all():
        raise InputError("NaN or infinity. Mend those values or leave such samples out.")
    if kind == "picture" and (item.min() < 0 or item.max() > 255):
        raise InputError("grey values outside 0 to 255. Scale them to that range.")
    if kind in ("series", "skeleton") and item.dtype == np.float64 and np.abs(item).max() > 1e140:
        raise InputError("values above 1e140, whose squares overflow. Mend or rescale them.")


def _describe_one(
    item: Array, study: Study, descriptor: Descriptor, filtered: list[Array] | None
) -> _Outcome:
    kind, item = study.kind, _scaled(item, study)
    if (
        kind == "feature-map"
    ):  # some channels of a network are silent in each picture, which is worth no remark
        return replace(
            _summarise([("", item.reshape(len(item), -1).T.astype(np.float64))], descriptor), remarks=[]
        )
    if kind == "vector":
        return _Outcome({"": item})
    if kind == "picture":
        return _describe_picture(item, descriptor)
    kept = np.delete(np.arange(item.shape[1]), [channel - 1 for channel in descriptor.drop_channels])
    if kind == "matrix":
        matrix = item[np.ix_(kept, kept)] if descriptor.drop_channels else item
        if matrix.any() and not matrix.diagonal().any() and not descriptor.ridge:
            scales = "fisher-z" if np.abs(matrix).max() > 1 else "correlation, or else fisher-z"
            raise InputError(
                "zeros on the diagonal, as in a connectome. Say what its entries are: set "
                f"reading.connectome={scales}. Counts of fibres cannot be used."
            )
        # An untouched matrix keeps its type, since its precision decides what counts as singular.
        untouched = descriptor.representation in ("none", "covariance") and not _regularised(descriptor)
        return _Outcome({"": matrix if untouched else convert(matrix, descriptor)})
    if kind == "series" and len(item) > 1:
        flat = (kept[flat_columns(item[:, kept].astype(np.float64))] + 1).tolist()
        if flat:
            raise InputError(
                f"flat or all zero in channel {', '.join(map(str, flat))} (counted from 1). Leave such "
                "samples out, or drop the channel from all with "
                f"`drop_channels: {sorted({*flat, *descriptor.drop_channels})}`."
            )
    if filtered:
        bands = [_scaled(band, study)[:, kept] for band in filtered]
    elif descriptor.bands:
        bands = in_bands(item[:, kept].astype(np.float64), descriptor.bands, study.sampling_rate)
    else:
        bands = np.split(item[:, kept], study.n_bands, axis=1)
    tables = [(str(band), frame_features(series, descriptor.features)) for band, series in enumerate(bands)]
    outcome = _summarise(tables if len(tables) > 1 else [("", tables[0][1])], descriptor)
    parts = list(outcome.results.values())
    if len(parts) > 1:
        outcome.results = {"": np.hstack(parts) if _keeps_series(descriptor) else block_diag(*parts)}
    return outcome


def _describe_picture(picture: Array, descriptor: Descriptor) -> _Outcome:
    grey = grey_picture(picture, descriptor.picture_size)
    if descriptor.features == "gist":
        return _Outcome({"": gist(grey)})
    tables = pixel_features(grey, descriptor.features, descriptor.tile_size, descriptor.crop_first)
    outcome = _summarise(tables, descriptor)
    if descriptor.picture_size is None and max(picture.shape) > LARGEST_SIDE:
        outcome.remarks.append(f"reduced to {LARGEST_SIDE} pixels on the longer side.")
    if descriptor.tile_size and any(side % descriptor.tile_size for side in grey.shape):
        outcome.remarks.append("the pixels beyond the last whole tile are left out.")
    return outcome


def _summarise(tables: Iterable[tuple[str, Array]], descriptor: Descriptor) -> _Outcome:
    """The matrix of each table. A constant feature, such as a still joint, stays if shrinkage allows it."""
    outcome, flat = _Outcome(), set()
    for name, table in tables:
        table = normalise(table) if descriptor.normalise else table
        still = flat_columns(table)
        if still.all():
            raise InputError("every feature is constant. Leave such samples out.")
        flat.update((np.flatnonzero(still) + 1).tolist())
        if _keeps_series(descriptor):
            outcome.results[name] = table
            continue
        if still.any() and descriptor.representation != "kernel":
            scaled = descriptor.representation == "correlation" or descriptor.shrinkage == "graphical-lasso"
            if scaled or not _regularised(descriptor):
                raise InputError(
                    f"feature {still.argmax() + 1} (counted from 1) is constant"
                    f"{name and f' in tile {name}'}. "
                    "Use a covariance with `shrinkage: ledoit-wolf`, a share or a `ridge`."
                )
        outcome.results[name], share = represent(table, descriptor)
        outcome.shrinkage.append(share)
    if flat:
        outcome.remarks.append(
            f"constant in {named_count([str(i) for i in sorted(flat)], 'feature')}; kept in place."
        )
    return outcome


def _keeps_series(descriptor: Descriptor) -> bool:
    """Prototypes depend on labels, so their matrices are made later, inside the folds."""
    return descriptor.representation in ("frames", "prototypes")


def _regularised(descriptor: Descriptor) -> bool:
    return descriptor.shrinkage != "none" or descriptor.ridge > 0


def _assemble(study: Study, outcomes: list[_Outcome], descriptor: Descriptor) -> Study:
    results = [result for outcome in outcomes for result in outcome.results.values()]
    has_time = study.kind in ("series", "skeleton")
    study = study.with_columns(n_times=[len(sample) if has_time else np.nan for sample in study.samples])
    if _keeps_series(descriptor):
        return replace(study, kind="series", samples=results)
    if not descriptor.tile_size:
        return replace(study, kind="vector" if results[0].ndim == 1 else "matrix", samples=results)
    source = np.repeat(np.arange(len(outcomes)), [len(outcome.results) for outcome in outcomes])
    ids = [f"{name}/{tile}" for name, done in zip(study.ids, outcomes, strict=True) for tile in done.results]
    groups, notes = study.groups, study.notes
    if groups is None and min(Counter(study.labels).values()) > 1:
        groups, notes = study.ids, [*notes, "The tiles of a picture form a group."]
    elif groups is None:
        notes = [*notes, "A class has a single picture, so training and test tiles share pictures."]
    of_tiles = study.with_columns(group=groups, origin=study.ids).take(source).with_columns(id=ids)
    return replace(of_tiles, kind="matrix", samples=results, notes=notes, thumbnails=None, channels=None)
