"""Training parts → triplets."""

import time
from pathlib import Path

import numpy as np

from eigenmetric.estimators.metric_learning.alpha_cml.triplets import mine_folds
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.storage.objects import write_object
from eigenmetric.workflow.stages.inputs import splits_of_batch
from eigenmetric.workflow.stages.records import MinedTriplets
from eigenmetric.workflow.stages.settings import Batch


@serial_blas()
def run(
    matrices: list[Path],
    splits: list[Path],
    triplets: Path,
    *,
    batch: Batch,
    n_neighbors: int,
    max_triplets: int,
) -> None:
    """Write, for each task and split, each fold's triplets."""
    mined = {}
    for data in splits_of_batch(matrices, splits, batch):
        start = time.process_time()
        codes = np.unique(data.labels, return_inverse=True)[1]
        trains = [train for train, _ in data.folds]
        found = mine_folds(data.X, codes, trains, n_neighbors, max_triplets)
        mined[data.name] = MinedTriplets(found, time.process_time() - start)
    write_object(triplets, "triplets", mined)
