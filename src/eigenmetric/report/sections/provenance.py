"""What a run was made with."""

import json

from eigenmetric.evaluation.results import Results
from eigenmetric.report import wording
from eigenmetric.report.blocks import Block, Points, Section, Text


def section(results: Results) -> Section:
    record = results.provenance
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
    config = json.dumps(results.config, indent=1, ensure_ascii=False, default=str)
    blocks: list[Block] = [Points(facts)]
    if not all(experiment.info.free_to_share for experiment in results.experiments.values()):
        blocks.append(
            Text("This report shows samples of the data, so the data's terms of use apply if you share it.")
        )
    blocks.append(Section("The full config, including defaults", [Text(config, "code")], folded=True))
    return Section("Provenance", blocks)
