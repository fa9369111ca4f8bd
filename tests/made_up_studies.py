"""Studies from plain arrays."""

import numpy as np

from eigenmetric.io.metadata.covariates import with_covariates
from eigenmetric.study import COLUMNS, Study, metadata_table


def study_of(kind, samples, ids, labels, covariates=None, **more):
    """``more`` has columns of the table, and other fields of the study. ``covariates`` are text."""
    columns = {name: more.pop(name) for name in COLUMNS if name in more and name != "sampling_rate"}
    study = Study(kind, samples, metadata_table(id=np.asarray(ids), label=labels, **columns), **more)
    return with_covariates(study, covariates or {})
