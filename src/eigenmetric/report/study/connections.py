"""Where is the effect? The connections and channels that go with the label."""

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.statistics.chance import LEVEL
from eigenmetric.evaluation.statistics.connections import MOST_CLASSES, Connections
from eigenmetric.notes import counted
from eigenmetric.report.blocks import Block, Cell, Figure, Row, Section, Table, Text
from eigenmetric.report.study import maps, signals
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import count_cell, number_cell, shuffled_p_cell

_MOST_ROWS, _MOST_EDGES, _MOST_PANELS, _FEW_CHANNELS = 10, 30, 4, 32
_ENTRIES, _NETWORKS = "connections and channels", "pairs of networks"


def section(study: ReportedStudy) -> Section:
    return Section("Where is the effect?", [*signals.courses(study), *_blocks(study)])


def summaries(study: ReportedStudy) -> list[str]:
    """For the terminal. Without an effect, no connection is named as if it explained one."""
    tests = (study.examination.connections, _ENTRIES), (study.examination.networks, _NETWORKS)
    is_shown = study.statistics.finding.effect == "shown"
    return [_summary(found, noun) for found, noun in tests if found and is_shown]


def _summary(found: Connections, noun: str) -> str:
    """How many pass, and the strongest."""
    n_passed, n = np.count_nonzero((found.p_adjusted < LEVEL).any(axis=0)), len(found.pairs)
    if not n_passed:
        return f"None of the {n:,} {noun} goes with the label at a corrected p < {LEVEL}."
    first, second = (found.channels[i] for i in found.pairs[np.abs(found.effects).max(axis=0).argmax()])
    strongest = _entry(first, second) if noun == _ENTRIES else f"{first} with {_partner(first, second)}"
    return (
        f"Of {n:,} {noun}, {n_passed:,} {'goes' if n_passed == 1 else 'go'} with the label at a corrected "
        f"p < {LEVEL}. The strongest is {strongest}."
    )


def _partner(first: str, second: str) -> str:
    return "itself" if first == second else second


def _networks(study: ReportedStudy, found: Connections) -> list[Block]:
    rows: list[Row] = [
        [a, _partner(a, b), contrast, number_cell(effect, signed=True, digits=2), shuffled_p_cell(p)]
        for a, b, contrast, effect, p in found.table().head(_MOST_ROWS).itertuples(index=False)
    ]
    header = ["Network", "With", "Contrast", "Effect", "Corrected p"]
    note = f"Each is the mean of the connections between two networks. {study.folder}/networks.csv lists all."
    caption = f"The effect of each pair of networks. A dot marks a corrected p < {LEVEL}."
    drawing = maps.matrices(found, _strongest_contrasts(found), LEVEL)
    return [
        Text(_summary(found, _NETWORKS)),
        Table(study.folder, "strongest-networks", "The strongest pairs of networks", header, rows, note),
        Figure(study.folder, "networks", caption, drawing),
    ]


def _strongest_contrasts(found: Connections) -> Array:
    order = np.argsort(-np.abs(found.effects).max(axis=1), kind="stable")
    return np.sort(order[: _MOST_PANELS if len(found.channels) <= _FEW_CHANNELS else 1])


def _blocks(study: ReportedStudy) -> list[Block]:
    found = study.examination.connections
    if found is None:
        return [
            Text(
                "No connection was tested. That needs a test against chance, matrices that do not depend on "
                f"the labels, and at most {MOST_CLASSES} classes."
            )
        ]
    aside = (
        "These tests compare the labels' means, which can differ too little for a model to predict the label."
    )
    networks = study.examination.networks
    return [
        Text("" if study.statistics.finding.effect == "shown" else aside),
        *(_networks(study, networks) if networks else []),
        Text(_summary(found, _ENTRIES)),
        *(on_scalp := signals.power_maps(study, found)),
        _strongest(study, found),
        _channels(study, found),
        *(
            [Section("Each entry", _figures(study, found), folded=True)]
            if on_scalp
            else _figures(study, found)
        ),
    ]


def _entry(first: str, second: str) -> str:
    first, second = (f"channel {name}" if name.isdigit() else name for name in (first, second))
    return f"the power of {first}" if first == second else f"{first} with {second}"


def _strongest(study: ReportedStudy, found: Connections) -> Table:
    rows: list[Row] = [
        [
            first,
            Cell("its own power") if first == second else second,
            contrast,
            number_cell(effect, signed=True, digits=2),
            shuffled_p_cell(p),
        ]
        for first, second, contrast, effect, p in found.table().head(_MOST_ROWS).itertuples(index=False)
    ]
    note = (
        "The effect is the entry's correlation with the contrast: a positive one is higher in the class "
        "named first. Samples that are shuffled together count once, and p is corrected for all entries "
        f"and contrasts. {study.folder}/connections.csv lists them all."
    )
    header = ["Channel", "With", "Contrast", "Effect", "Corrected p"]
    return Table(study.folder, "strongest-connections", "The strongest entries", header, rows, note)


def _channels(study: ReportedStudy, found: Connections) -> Table:
    """Those that take part in an entry that passes."""
    least_p, own = found.p_adjusted.min(axis=0), found.pairs[:, 0] == found.pairs[:, 1]
    passed = least_p < LEVEL
    counts = np.bincount(found.pairs[passed & ~own].ravel(), minlength=len(found.channels))
    smallest = np.ones(len(found.channels))
    np.minimum.at(smallest, found.pairs.ravel(), least_p.repeat(2))
    by_power = set(found.pairs[passed & own, 0])
    rows: list[Row] = [
        [
            found.channels[i],
            count_cell(counts[i]),
            "yes" if i in by_power else "no",
            shuffled_p_cell(smallest[i]),
        ]
        for i in np.lexsort((smallest, -counts))
        if smallest[i] < LEVEL
    ]
    header = ["Channel", "Connections that pass", "Its power passes", "Smallest corrected p"]
    caption = f"The channels involved: {min(len(rows), _MOST_ROWS)} of {len(rows)}"
    return Table(study.folder, "channels", caption, header, rows[:_MOST_ROWS])


def _figures(study: ReportedStudy, found: Connections) -> list[Block]:
    order = np.argsort(-np.abs(found.effects).max(axis=1), kind="stable")
    shown, networks = _strongest_contrasts(found), study.examination.channel_networks
    caption = f"The effect of each entry. A dot marks a corrected p < {LEVEL}, and a grey entry never varies."
    if len(shown) < len(order):
        caption += f" Shown: the strongest {counted(len(shown), 'contrast')} of {len(order)}."
    caption += " The channels are ordered by their network." if any(networks) else ""
    drawing = maps.matrices(found, shown, LEVEL, networks)
    blocks: list[Block] = [Figure(study.folder, "connections", caption, drawing)]
    centres = study.examination.centres
    if set(found.channels) <= set(centres):
        effects = np.where(found.p_adjusted[order[0]] < LEVEL, found.effects[order[0]], 0)
        effects[found.pairs[:, 0] == found.pairs[:, 1]] = 0
        n_passed = int(np.count_nonzero(effects))
        effects[np.argsort(-np.abs(effects), kind="stable")[_MOST_EDGES:]] = 0
        which = f"The strongest {min(n_passed, _MOST_EDGES)} of {counted(n_passed, 'connection')} that pass"
        caption = (
            f"{which if n_passed else 'No connection passes'}, for {found.contrasts[order[0]]}. Each region "
            "is drawn at its centre. The outline is that of MNI space, and fits only an atlas in that "
            "space."
        )
        points = np.array([centres[name] for name in found.channels])
        blocks.append(
            Figure(study.folder, "brain", caption, maps.brain(found.channels, points, found.pairs, effects))
        )
    return blocks
