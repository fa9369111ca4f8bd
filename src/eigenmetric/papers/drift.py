"""Fail unless every score of a finished run matches the reference run.

python -m eigenmetric.papers.drift RESULTS_DIR
"""

import argparse
import sys
from pathlib import Path

from eigenmetric.papers.reference_run import REFERENCE, compare_scores, read_run


def drift(run: Path, reference: Path = REFERENCE) -> list[str]:
    """Why the run in this folder does not match. A score that cannot be compared counts against it."""
    scores, provenance = read_run(run)
    errors = [f"The experiment {name} did not run." for name in provenance["gaps"]]
    match = compare_scores(scores, provenance, reference)
    if match is None:
        return [*errors, "The run shares no experiment with the reference run."]
    if unmatched := len(scores) - len(match.rows) - len(match.unsteady):
        errors.append(f"{unmatched} of {len(scores)} scores have no counterpart in the reference run.")
    if len(match.mismatches):
        errors += [match.sentence, match.mismatches.to_string(index=False)]
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__spec__.name}", description=drift.__doc__)
    parser.add_argument("run", type=Path, metavar="RESULTS_DIR", help="the --out folder of a finished run")
    if errors := drift(parser.parse_args().run):
        sys.exit("\n".join(errors))
    print("Every score matches the reference run.")


if __name__ == "__main__":
    main()
