import json
from dataclasses import replace

import pytest
from made_up_runs import experiment, results

from eigenmetric.errors import InputError
from eigenmetric.evaluation.scoring.scores import score_table
from eigenmetric.papers.drift import drift
from eigenmetric.papers.reference_run import UNSTEADY, compare, compare_scores, find_unsteady


def run(accuracy, name="msr", **more):
    return results(experiment(name, {"log-euclidean/knn1": 0.7, "auto/knn1": accuracy}, **more))


def counts(match):
    """How many scores were judged, and how many of those differ."""
    return len(match.rows), len(match.mismatches)


@pytest.fixture
def folder(tmp_path):
    score_table(run(0.8)).to_csv(tmp_path / "scores.csv", index=False)
    (tmp_path / "provenance.json").write_text(json.dumps(run(0.8).provenance))
    return tmp_path


def test_a_small_difference_matches(folder):
    assert counts(compare(run(0.805), folder)) == (6, 0)


def test_a_large_difference_is_counted_and_placed(folder):
    match = compare(run(0.9), folder)
    assert counts(match) == (6, 3) and set(match.mismatches["method"]) == {"auto"}
    assert "msr" in match.sentence


def test_a_method_with_other_settings_is_left_out_and_counted(folder):
    other = replace(
        run(0.9), provenance={"fingerprints": {"msr": {"log-euclidean": "same", "auto": "other"}}}
    )
    comparison = compare(other, folder)
    assert (len(comparison.rows), comparison.n_unlike, len(comparison.mismatches)) == (3, 3, 0)


def test_nothing_comparable_is_no_match(folder):
    assert counts(compare(replace(run(0.8), provenance={}), folder)) == (0, 0)


def test_other_experiments_and_a_users_data_are_not_compared(folder):
    assert compare(run(0.8, "demo"), folder) is None
    assert compare(run(0.8, is_examined=True), folder) is None
    assert compare(run(0.8), folder / "absent") is None


@pytest.mark.parametrize(
    ("accuracy", "changes", "error"),
    [
        (0.805, {}, None),
        (0.9, {}, "3 of 6"),
        (0.8, {"fingerprints": {}}, "6 of 6"),
        (0.8, {"gaps": ["adhd"]}, "adhd"),
    ],
)
def test_the_check_of_ci_passes_only_a_run_that_matches_whole(folder, accuracy, changes, error):
    (folder / "run").mkdir()
    score_table(run(accuracy)).to_csv(folder / "run/scores.csv", index=False)
    (folder / "run/provenance.json").write_text(json.dumps(run(accuracy).provenance | {"gaps": []} | changes))
    errors = drift(folder / "run", folder)
    assert error in errors[0] if error else errors == []


def test_an_earlier_run_without_a_later_measure_is_compared_on_the_others(folder):
    scores = score_table(run(0.9)).drop(columns="roc_auc")
    assert counts(compare_scores(scores, run(0.9).provenance, folder)) == (6, 3)


def saved(results, folder):
    folder.mkdir()
    score_table(results).to_csv(folder / "scores.csv", index=False)
    (folder / "provenance.json").write_text(json.dumps(results.provenance))
    return folder


def test_scores_that_a_twin_moves_are_judged_by_their_mean(folder):
    marked = find_unsteady(folder, [saved(run(0.815), folder / "twin")])
    assert marked.to_numpy().tolist() == [["msr", "auto", 1.5]]
    marked.to_csv(folder / UNSTEADY, index=False)
    match = compare(run(lambda _, split: [0.85, 0.8, 0.75][int(split)]), folder)
    assert counts(match) == (3, 0) and len(match.unsteady) == 3
    assert compare(run(0.9), folder).mismatches[["method", "split"]].to_numpy().tolist() == [["auto", "mean"]]
    broken = results(experiment("msr", {"log-euclidean/knn1": 0.6, "auto/knn1": 0.8}))
    assert counts(compare(broken, folder)) == (3, 3)


def test_a_twin_that_shares_no_score_is_refused(folder):
    with pytest.raises(InputError, match="twin"):
        find_unsteady(folder, [saved(run(0.8, "demo"), folder / "twin")])


def test_other_files_are_named_and_not_compared_but_another_packing_is(tmp_path):
    def of_files(checksum, archive):
        found = run(0.8)
        found.provenance["config"]["experiments"] = {"msr": {"dataset": "msr"}}
        found.provenance["data"] = {"msr": {"checksum": checksum, "sha256": archive}}
        return found

    reference = saved(of_files("one", "zip"), tmp_path / "reference")
    assert counts(compare(of_files("one", "tar"), reference)) == (6, 0)
    match = compare(of_files("other", "zip"), reference)
    assert (counts(match), match.other_data) == ((0, 0), ["msr"]) and "msr" in match.sentence


def test_a_method_whose_own_draws_differ_is_unsteady(tmp_path):
    draws = {"alpha-cml/knn1": 0.9, "alpha-cml/knn1/perturbed-1": 0.6, "alpha-cml/knn1/re-mined": 0.1}
    folder = saved(results(experiment("msr", draws | {"auto/knn1": 0.8})), tmp_path / "run")
    assert find_unsteady(folder, []).to_numpy().tolist() == [["msr", "alpha-cml", 30.0]]
