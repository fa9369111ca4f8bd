"""One step of a run, in a process of its own, so that its peak memory and its failure are its own."""

import json
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.data import Data
from benchmarks.machine import describe_machine
from benchmarks.rows import ROWS
from benchmarks.timing import THREADS


def main(step: str, name: str, data_dir: str, work: str, size: str) -> None:
    """With ``step`` "prepare", make the samples of row ``name``. Otherwise measure it."""
    data, row = Data(Path(data_dir), Path(work), size == "quick"), ROWS[name]
    with threadpool_limits(THREADS):
        if step == "prepare" and row.data:
            data.load(row.data)
            return
        module, function = row.measure.split(":")
        measurement = getattr(import_module(f"benchmarks.{module}"), function)(data, *row.arguments)
    (data.work / f"{name}.json").write_text(json.dumps(asdict(measurement) | {"machine": describe_machine()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
