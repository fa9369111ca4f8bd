"""python -m benchmarks --data-dir DIR [--only ROW...] [--quick]"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.page import Result, error, insert, render
from benchmarks.rows import ROWS

ROOT = Path(__file__).parents[1]
RESULTS, PAGE = ROOT / "benchmarks" / "results.json", ROOT / "docs" / "performance.md"

_PATIENCE = 7200
"""Seconds after which a step counts as failed."""
_PINNED_KERNEL = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""These can hold OpenBLAS to a slow kernel, which would flatter us beside the floor."""


def main(argv: list[str] | None = None) -> int:
    """Exit with 1 where a row failed or its answers differ."""
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description="Measure speed and memory beside the peers."
    )
    parser.add_argument("--data-dir", type=Path, required=True, metavar="DIR", help="holds the data sets")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=ROWS,
        metavar="ROW",
        help=f"print these rows, and write nothing. Rows: {', '.join(ROWS)}",
    )
    parser.add_argument("--quick", action="store_true", help="a trial at small sizes, which writes nothing")
    options = parser.parse_args(argv)
    if not options.data_dir.is_dir():
        parser.error(
            f"{options.data_dir} is not a folder. Give --data-dir the folder that holds the data sets."
        )

    results: dict[str, Result] = {}
    names = options.only or [name for name, row in ROWS.items() if not row.on_request]
    with TemporaryDirectory() as work:
        for name in names:
            start = perf_counter()
            results[name] = measure(name, options.data_dir.resolve(), Path(work), options.quick)
            print(f"{name} ({perf_counter() - start:.0f} s): {error(results[name]) or 'done'}", flush=True)
    # The page never mixes runs or machines.
    if not (options.only or options.quick):
        write(results)
    print(f"\n{render(results)}")
    if options.quick:
        print("\nThis was a trial at small sizes: its figures mean nothing.")
    return int(any(error(results[name]) for name in names))


def measure(name: str, data_dir: Path, work: Path, quick: bool) -> Result:
    prepared = not ROWS[name].data or (work / f"{ROWS[name].data}.npz").exists()
    environment = {key: value for key, value in os.environ.items() if key not in _PINNED_KERNEL}
    for step in ("measure",) if prepared else ("prepare", "measure"):
        arguments = [step, name, str(data_dir), str(work), "quick" if quick else "full"]
        command = [sys.executable, "-m", "benchmarks.child", *arguments]
        try:
            subprocess.run(command, cwd=ROOT, env=environment, timeout=_PATIENCE, check=True)
        except subprocess.CalledProcessError as error:
            return {"error": f"exit status {error.returncode} in the step {step}"}
        except subprocess.TimeoutExpired:
            return {"error": f"over {_PATIENCE} s in the step {step}"}
    return json.loads((work / f"{name}.json").read_text())


def write(results: dict[str, Result]) -> None:
    RESULTS.write_text(json.dumps(results, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    PAGE.write_text(insert(PAGE.read_text(encoding="utf-8"), render(results)), encoding="utf-8")


if __name__ == "__main__":
    sys.exit(main())
