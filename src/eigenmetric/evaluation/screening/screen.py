"""The design of a user's study, once its matrices have had their say."""

from collections.abc import Sequence

import numpy as np

from eigenmetric.arrays import Array
from eigenmetric.evaluation.design.design import Design, design_of
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.screening.copies import without_copies
from eigenmetric.evaluation.screening.points import points_of
from eigenmetric.evaluation.screening.relatives import find_relatives
from eigenmetric.notes import counted
from eigenmetric.study import Study


def screened_design(
    study: Study, protocol: Protocol, remove: Sequence[str] = (), finds_relatives: bool = True
) -> tuple[Design, Array, list[str]]:
    """The design, the rows to use, and notes on what was found."""
    points, design = points_of(study.samples), design_of(study, protocol, remove)
    rows, notes = without_copies(points, study)
    if (blocks := design.study.column("block")) is not None:
        notes.append(
            f"The labels come in {counted(len(set(blocks)), 'block')}. No block is split between training "
            "and testing."
        )
    elif finds_relatives and (found := find_relatives(points[rows], design.take(rows))):
        # A copy that is left out needs a code too, but no fold sees it.
        codes = np.full(len(study), found.codes[0])
        codes[rows] = found.codes
        names = codes if found.column == "block" else np.char.add("set ", (codes + 1).astype(str))
        columns = {found.column: names} | ({"group": names} if found.column == "subject" else {})
        design = design_of(study.with_columns(**columns), protocol, remove)
        notes.append(found.note)
    return design, rows, notes
