"""Make a finished run the reference, and write the manual's results from it.

python -m eigenmetric.papers.publish RESULTS_DIR [--twin RESULTS_DIR]... [--root CHECKOUT]
"""

import argparse
import json
import re
from collections.abc import Sequence
from pathlib import Path

from eigenmetric.errors import InputError
from eigenmetric.papers.outline import GAINS, HEADLINE, RESULTS_PAGE
from eigenmetric.papers.reference_run import UNSTEADY, find_unsteady
from eigenmetric.storage.atomic import write_text

REFERENCE = "src/eigenmetric/papers/reference"
START, END = "<!-- results -->", "<!-- /results -->"
ALT = "Gain in 1-NN accuracy over no learning in each experiment, with 95% intervals"
_PLACES = ("out", "data_dir", "data")
"""Config keys that name folders of the machine on which the run was made."""
_PREFACE = f"""# Results

<!-- Written by `python -m eigenmetric.papers.publish RESULTS_DIR`. Do not edit. -->

These are the findings of the reference run. `eigenmetric run full` measures them again, and its `report.html`
adds each table of the papers beside ours, every variant, the pictures and all our departures from the papers.
The run's [scores](../{REFERENCE}/scores.csv), [claims](../{REFERENCE}/claims.csv) and
[provenance](../{REFERENCE}/provenance.json) ship with the package.
[Verdicts](verdicts.md) explains how we judge a claim, and [stability](stability.md) why we fit α-CML more
than once. [Reproducing](reproducing.md#experiments) describes each experiment, and the
[glossary](glossary.md) defines the methods' names. The run's scores on EEG are in
[accuracy](accuracy.md#bci-competition-iv-set-2a).

![{ALT}](results.svg)

"""


def publish(run: Path, root: Path, twins: Sequence[Path] = ()) -> list[Path]:
    """Write the reference files, the results page, its figure and the README's block. Returns their paths.

    ``twins`` are runs with other rounding. Without any, the list of scores that rounding decides is kept.
    """
    names = ["scores.csv", "claims.csv", "provenance.json", RESULTS_PAGE, HEADLINE, GAINS]
    if missing := [name for name in names if not (run / name).is_file()]:
        raise InputError(
            f"{run} lacks {', '.join(missing)}. Give the folder of a finished `eigenmetric run full`."
        )
    found = {name: (run / name).read_text("utf-8") for name in names}
    readme = (root / "README.md").read_text("utf-8") if (root / "README.md").is_file() else ""
    if not (block := re.search(f"{START}.*?{END}", readme, re.DOTALL)):
        raise InputError(f"{root / 'README.md'} has no block from {START} to {END}. Add it, or give --root.")

    provenance = json.loads(found["provenance.json"])
    config = provenance.get("config", {})
    if config.get("data"):
        raise InputError(f"{run} holds a run on your own data. Publish one that was made without --data.")
    provenance["config"] = {key: value for key, value in config.items() if key not in _PLACES}
    summary = f"{START}\n{found[HEADLINE].strip()}\n\n![{ALT}](docs/results.svg)\n{END}"
    files = {
        f"{REFERENCE}/scores.csv": found["scores.csv"],
        f"{REFERENCE}/claims.csv": found["claims.csv"],
        f"{REFERENCE}/provenance.json": json.dumps(provenance, indent=1, ensure_ascii=False) + "\n",
        "docs/results.md": _PREFACE + found[RESULTS_PAGE],
        "docs/results.svg": found[GAINS],
        "README.md": readme[: block.start()] + summary + readme[block.end() :],
    }
    if twins:
        files[f"{REFERENCE}/{UNSTEADY}"] = find_unsteady(run, list(twins)).to_csv(index=False)
    for name, text in files.items():
        write_text(root / name, text)
    return [root / name for name in files]


def main(arguments: list[str] | None = None) -> None:
    """The command line."""
    parser = argparse.ArgumentParser(
        prog="python -m eigenmetric.papers.publish", description="Make a finished run the reference."
    )
    parser.add_argument("run", type=Path, metavar="RESULTS_DIR", help="the --out folder of a finished run")
    parser.add_argument("--root", type=Path, default=Path(), help="the checkout to write into (default: .)")
    parser.add_argument("--twin", type=Path, action="append", default=[], help="a run with other rounding")
    options = parser.parse_args(arguments)
    try:
        print(*publish(options.run, options.root, options.twin), sep="\n")
    except InputError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
