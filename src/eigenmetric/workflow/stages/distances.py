"""SPD matrices → all their distances under a costly metric, which every split then shares."""

from pathlib import Path

from eigenmetric.geometry.distances import Metric, pairwise_distances
from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.storage.objects import read_object, write_object


@serial_blas()
def run(matrices: Path, distances: Path, *, metric: Metric) -> None:
    X = read_object(matrices, "matrices").samples
    write_object(distances, "distances", pairwise_distances(X, metric=metric))
