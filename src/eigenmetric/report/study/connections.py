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
_THRESHOLD = f"(p < {LEVEL}, corrected for multiple comparisons)"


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
        return f"None of the {n:,} {noun} is significantly associated with the label {_THRESHOLD}."
    first, second = (found.channels[i] for i in found.pairs[np.abs(found.effects).max(axis=0).argmax()])
    strongest = _entry(first, second) if noun == _ENTRIES else _network_pair(first, second)
    return (
        f"Of {n:,} {noun}, {n_passed:,} {'is' if n_passed == 1 else 'are'} significantly associated with "
        f"the label {_THRESHOLD}. The strongest effect is in {strongest}."
    )


def _network_pair(first: str, second: str) -> str:
    return f"the connections {f'within {first}' if first == second else f'between {first} and {second}'}"


def _partner(first: str, second: str) -> str:
    return "itself" if first == second else second


def _networks(study: ReportedStudy, found: Connections) -> list[Block]:
    rows: list[Row] = [
        [a, _partner(a, b), contrast, number_cell(effect, signed=True, digits=2), shuffled_p_cell(p)]
        for a, b, contrast, effect, p in found.table().head(_MOST_ROWS).itertuples(index=False)
    ]
    header = ["Network", "With", "Contrast", "Effect", "Corrected p"]
    note = (
        "Each row tests the mean of the connections between two networks, or within one. "
        f"{study.folder}/networks.csv lists all pairs."
    )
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
                "No connection was tested. Connections are tested only if the permutation test can run, the "
                "matrices were computed without using the labels, and there are at most "
                f"{MOST_CLASSES} classes."
            )
        ]
    aside = (
        "These tests look for differences on average. Such a difference can be significant and still be too "
        "small for a model to predict the label of a single sample."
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
            [Section("The effect in each matrix entry", _figures(study, found), folded=True)]
            if on_scalp
            else _figures(study, found)
        ),
    ]


def _entry(first: str, second: str) -> str:
    first, second = (f"channel {name}" if name.isdigit() else name for name in (first, second))
    return f"the power of {first}" if first == second else f"the connection between {first} and {second}"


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
        "“Effect” is the correlation between the matrix entry and the contrast. A positive effect means that "
        "the entry is higher in the class named first. Samples that the permutation test shuffles together "
        "are averaged and count as one. The p-values are corrected for testing all entries and contrasts. "
        f"{study.folder}/connections.csv lists every entry."
    )
    header = ["Channel", "With", "Contrast", "Effect", "Corrected p"]
    return Table(
        study.folder,
        "strongest-connections",
        "The matrix entries with the strongest effects",
        header,
        rows,
        note,
    )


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
    caption = f"The channels with a significant effect ({min(len(rows), _MOST_ROWS)} of {len(rows)} shown)"
    note = f"A connection or a channel's power “passes” if its corrected p is below {LEVEL}."
    return Table(study.folder, "channels", caption, header, rows[:_MOST_ROWS], note)


def _figures(study: ReportedStudy, found: Connections) -> list[Block]:
    order = np.argsort(-np.abs(found.effects).max(axis=1), kind="stable")
    shown, networks = _strongest_contrasts(found), study.examination.channel_networks
    caption = (
        f"The effect in each matrix entry. A dot marks a corrected p < {LEVEL}. Grey entries are the same in "
        "all samples."
    )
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
        which = f"The strongest {min(n_passed, _MOST_EDGES)} of {counted(n_passed, 'significant connection')}"
        caption = (
            f"{which if n_passed else 'No connection is significant'} for {found.contrasts[order[0]]}. Each "
            "region is drawn at its centre. The brain's outline is in MNI space, so it fits only an atlas in "
            "that space."
        )
        points = np.array([centres[name] for name in found.channels])
        blocks.append(
            Figure(study.folder, "brain", caption, maps.brain(found.channels, points, found.pairs, effects))
        )
    return blocks
