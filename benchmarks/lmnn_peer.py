"""Fit metric-learn's LMNN. This runs as a script, in that package's own environment."""

import sys
from time import perf_counter

import numpy as np
from metric_learn import LMNN
from threadpoolctl import threadpool_limits


def main(source: str, target: str, steps: str, most_threads: str) -> None:
    arrays = np.load(source)

    def fit(max_iter: int, threads: int) -> tuple[float, LMNN]:
        # From its default rate of 1e-7, which grows by 1% a step, it would hardly move. It halves this one.
        model = LMNN(init="identity", n_neighbors=3, learn_rate=1e-2, max_iter=max_iter)
        with threadpool_limits(threads):
            start = perf_counter()
            model.fit(arrays["X"], arrays["y"])
            return perf_counter() - start, model

    threads = min({1, int(most_threads)}, key=lambda count: fit(5, count)[0])
    seconds, model = fit(int(steps), threads)
    np.savez(
        target, points=model.transform(arrays["X"]), seconds=seconds, steps=model.n_iter_, threads=threads
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
