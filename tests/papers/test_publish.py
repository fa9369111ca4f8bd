import json
import shutil

import pytest
from made_up_runs import whole_run

from eigenmetric.evaluation.scoring.scores import score_table
from eigenmetric.papers.analysis import analyse
from eigenmetric.papers.publish import REFERENCE, main, publish
from eigenmetric.papers.reference_run import compare

pytestmark = pytest.mark.slow


def test_a_published_run_is_the_reference_and_fills_the_manual(whole_report, tmp_path):
    results, run, root = whole_run(), shutil.copytree(whole_report, tmp_path / "run"), tmp_path
    score_table(results).to_csv(run / "scores.csv", index=False)
    analyse(results).claim_table().to_csv(run / "claims.csv", index=False)
    (run / "provenance.json").write_text(
        json.dumps({**results.provenance, "config": {"out": "/a/b", "seed": 0}})
    )
    (root / "README.md").write_text("before\n<!-- results -->\nstale\n<!-- /results -->\nafter\n")

    written = [path.read_text("utf-8") for path in publish(run, root)]
    readme = written[-1]
    headline = (run / "tables/headline.md").read_text("utf-8").strip()
    assert readme.startswith(f"before\n<!-- results -->\n{headline}")
    assert readme.endswith("<!-- /results -->\nafter\n")
    assert all(word in headline for word in ("MSR-Action3D", "−10.0", "+4.6"))
    page = (root / "docs/results.md").read_text("utf-8")
    assert "| Brodatz pairs (Table 1, 1-NN) | +4.2 | +7.0 (+4.5 to +9.5; the same in 2 draws) |" in page
    assert "hdm05.tar.xz" in page
    assert not any(word in text for text in written for word in ("/a/b", "stale", "base64"))
    match = compare(results, root / REFERENCE)
    assert len(match.rows) == len(score_table(results)) and match.mismatches.empty
    assert [path.read_text("utf-8") for path in publish(run, root)] == written


def test_an_unfinished_run_is_refused_before_anything_is_written(whole_report, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        main([str(whole_report), "--root", str(tmp_path)])
    assert "scores.csv" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
