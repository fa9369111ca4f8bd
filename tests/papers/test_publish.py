import json
import shutil

import pytest
from made_up_runs import whole_run

from eigenmetric.evaluation.scoring.scores import score_table
from eigenmetric.papers.claims import claim_table
from eigenmetric.papers.publish import REFERENCE, main, publish
from eigenmetric.papers.reference_run import compare


def test_a_published_run_is_the_reference_and_fills_the_manual(whole_report, tmp_path):
    results, run, root = whole_run(), shutil.copytree(whole_report, tmp_path / "run"), tmp_path
    score_table(results).to_csv(run / "scores.csv", index=False)
    claim_table(results).to_csv(run / "claims.csv", index=False)
    (run / "provenance.json").write_text(
        json.dumps({**results.provenance, "config": {"out": "/a/b", "seed": 0}})
    )
    (root / "README.md").write_text("before\n<!-- results -->\nstale\n<!-- /results -->\nafter\n")

    written = [path.read_text("utf-8") for path in publish(run, root)]
    readme = written[-1]
    assert readme.startswith(
        "before\n<!-- results -->\nThe 1-NN gain of α-CML is reproduced on Brodatz pairs"
    )
    assert readme.endswith("<!-- /results -->\nafter\n")
    assert "not reproduced on MSR-Action3D (−10.0 points; the paper has +4.6)" in readme
    page = (root / "docs/results.md").read_text("utf-8")
    assert "| Brodatz pairs (Table 1, 1-NN) | +4.2 | +7.0 (+4.5 to +9.5) |" in page
    assert "HDM05 could not run" in page and "## The paper's tables" not in page
    assert not any(word in text for text in written for word in ("/a/b", "stale", "base64"))
    assert compare(results, root / REFERENCE).sentence.startswith("All ")
    assert [path.read_text("utf-8") for path in publish(run, root)] == written


def test_an_unfinished_run_is_refused_before_anything_is_written(whole_report, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        main([str(whole_report), "--root", str(tmp_path)])
    assert "lacks scores.csv" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
