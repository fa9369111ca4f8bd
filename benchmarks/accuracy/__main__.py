"""Run config.yaml for docs/accuracy.md: python -m benchmarks.accuracy FOLDER --data-dir DIR --out OUT

It runs twice, so that the sets on which the defaults were chosen never count in the others' statistics.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml

from benchmarks.accuracy.fresh_sets import SETS

CONFIG = Path(__file__).with_name("config.yaml")
PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"


def settings_of(part: str, folder: Path) -> list[str]:
    """Those that keep the ``fresh`` or the ``development`` studies, with their files in ``folder``."""
    settings = ["run=[]"] if part == "fresh" else []
    for name, entry in yaml.safe_load(CONFIG.read_text("utf-8"))["studies"].items():
        file = folder.absolute() / Path(entry if isinstance(entry, str) else entry["data"]).name
        is_kept = (name in SETS) == (part == "fresh")
        settings.append(f"studies.{name}.data={file}" if is_kept else f"studies.{name}=false")
    return [word for setting in settings for word in ("--set", setting)]


def with_tables(page: str, part: str, out: Path) -> str:
    """The page, with the tables of the run in ``out`` between that part's marks."""
    start, end = f"<!-- {part} -->", f"<!-- /{part} -->"
    tables = (out / "tables" / "benchmark.md").read_text("utf-8")
    return f"{page[: page.index(start)]}{start}\n{tables}{page[page.index(end) :]}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="holds the .npz file of each set")
    parser.add_argument("--data-dir", required=True, metavar="DIR", help="holds bci_iv2a")
    parser.add_argument("--out", required=True, type=Path, metavar="OUT", help="takes the two runs")
    asked = parser.parse_args()
    for part in "fresh", "development":
        run = [sys.executable, "-m", "eigenmetric", "run", str(CONFIG), "--data-dir", asked.data_dir]
        subprocess.run([*run, "--out", str(asked.out / part), *settings_of(part, asked.folder)], check=True)
        PAGE.write_text(with_tables(PAGE.read_text("utf-8"), part, asked.out / part), "utf-8")


if __name__ == "__main__":
    main()
