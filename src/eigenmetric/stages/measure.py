"""SPD matrices → all their distances under a costly metric, which every split then shares."""

from eigenmetric.geometry.distances import pairwise_distances
from eigenmetric.stages.job import Job
from eigenmetric.storage.objects import read_object, write_object


def run(job: Job) -> None:
    X = read_object(job.paths("representations")[0], "representation")["X"]
    write_object(job.output, "distances", pairwise_distances(X, metric=job.settings["metric"]))
