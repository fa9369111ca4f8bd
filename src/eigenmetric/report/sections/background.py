"""What stands around the findings: alerts, the meaning of the intervals, and provenance."""

import json

from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Points, Section, Text
from eigenmetric.report.evidence import Evidence
from eigenmetric.report.wording import sentence

INTERVALS = (
    "Every interval is a 95% one over the independent unit: pairs of classes; splits, corrected for their "
    "overlap; held-out groups; or else samples. A gain is paired: both methods are scored on the same test "
    "samples, and “clearly” means that its interval excludes zero. Where one split or one round of "
    "cross-validation is all there is, the interval covers the choice of test samples, and not that of "
    "training samples."
)
EDGES = (
    "“Search ends at its highest …” or “lowest …” marks a method that, in most fits, validated best at one "
    "end of the range that it searched. A wider range might score higher."
)


def with_alerts(opening: list[Block], evidence: Evidence) -> list[Block]:
    """The first screen, with what the run lacks and how it stands."""
    results = evidence.results
    alerts: list[Block] = [
        Text(f"{evidence.experiment(name)} could not run. {sentence(reason)}", "warning")
        for name, reason in results.gaps.items()
    ]
    alerts += [
        Text(f"The method {method} failed on {evidence.place(name)}, and is left out. {cause}", "warning")
        for name, failed in results.failures.items()
        for method, cause in failed.items()
    ]
    alerts += [Text(text, "status") for text in evidence.status()]
    first, *rest = opening or [Section("Nothing was measured", [Text("No experiment gave a prediction.")])]
    assert isinstance(first, Section)
    return [Section(first.title, [*first.blocks, *alerts]), *rest]


def intervals(evidence: Evidence) -> list[Block]:
    return [Section("How to read this", [Text(INTERVALS), Text(EDGES)])]


def provenance(evidence: Evidence) -> list[Block]:
    """What the run was made with."""
    record = evidence.results.provenance
    facts = [
        (key.capitalize(), wording.settings(record[key]))
        for key in ("code", "versions", "seeds", "machine")
        if record.get(key) is not None
    ]
    for name, found in record.get("data", {}).items():
        digest = found.get("sha256") and f"SHA-256 {found['sha256']}"
        commit = found.get("commit") and f"Downloaded from the commit {found['commit']}"
        checksum = found.get("checksum") and f"Checksum of the files read: {found['checksum']}"
        parts = [found.get("credit"), found.get("terms"), digest, commit, checksum]
        facts.append((f"Data: {found.get('title') or name}", " ".join(filter(None, parts))))
    config = json.dumps(evidence.results.config, indent=1, ensure_ascii=False, default=str)
    blocks: list[Block] = [Points(facts)]
    if not all(experiment.info.free_to_share for experiment in evidence.results.experiments.values()):
        blocks.append(
            Text("This page shows samples of the data. Their terms of use apply when you pass it on.")
        )
    blocks.append(Section("The resolved config", [Text(config, "code")], folded=True))
    return [Section("Provenance", blocks)]
