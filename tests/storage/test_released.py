"""What earlier releases stored opens whole, and gives what it gave."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from release_fixtures import RUNS, estimator_output, predict_flags
from sheets import write_image, write_sheet, write_table

from eigenmetric import load
from eigenmetric.cli import main
from eigenmetric.model.files import read_models
from eigenmetric.storage.objects import read_object

HERE = Path(__file__).parent
EXPECTED = sorted([*HERE.glob("released/*.expected.npz"), *HERE.glob("release-*/estimators/*.expected.npz")])
RUNS_OF_FORMAT_1 = [HERE / "released-run", *HERE.glob("release-1.*/whole-run")]


def starting_with(*starts):
    return [path for path in EXPECTED if path.name.startswith(starts)]


def short(path):
    return path.relative_to(HERE).as_posix().removesuffix(".expected.npz")


def tolerance(path):
    """The ensembles of 2.0 compute in single precision, which each processor rounds in its own way."""
    return dict.fromkeys(["rtol", "atol"], 1e-4 if "release-2.0" in path.parts else 1e-6)


def fixture(expected):
    """The model's path, its input and its output."""
    with np.load(expected) as stored:
        return expected.with_name(expected.name.replace(".expected", "")), stored["X"], stored["output"]


def cached_steps(folder):
    steps = {}
    for path in sorted(folder.glob("results/study/*/*.npz")):
        with np.load(path) as archive:
            kind = json.loads(archive["manifest"].tobytes())["kind"]
        steps.setdefault(kind, []).append(read_object(path, kind))
    return steps


def stored_accuracies(folder):
    scores = pd.read_csv(folder / "results/scores.csv", dtype={"split": str})
    return scores.set_index(["split", "method", "variant", "classifier"])["accuracy"].to_dict()


def predicted(capsys, *words):
    assert main(["predict", *map(str, words)]) == 0
    return capsys.readouterr().out


def as_release_1_predicted(capsys, folder, model, data, run):
    """It aligned each batch unasked, which `adapt` does now. An adapted model names no neighbours."""
    flags = predict_flags(run)
    if read_models(model).aligned:
        assert main(["adapt", str(model), str(data), "--balanced", "--out", str(folder / "adapted.npz")]) == 0
        model, flags, _ = folder / "adapted.npz", flags[2:], capsys.readouterr()
    return pd.read_csv(io.StringIO(predicted(capsys, model, data, *flags)))


@pytest.mark.parametrize("path", sorted(set(EXPECTED) - set(starting_with("run-", "study-"))), ids=short)
def test_a_saved_estimator_gives_what_it_gave(path):
    model, X, output = fixture(path)
    np.testing.assert_allclose(estimator_output(load(model), X), output, **tolerance(path))


@pytest.mark.parametrize("path", starting_with("run-"), ids=short)
def test_a_model_of_raw_files_labels_them_as_it_did(path, tmp_path, capsys):
    model, X, output = fixture(path)
    if "scans" in path.name:
        files = [write_image(tmp_path / f"{i}.nii", series.T[:, None, None]) for i, series in enumerate(X)]
    else:
        files = [write_table(tmp_path / f"{i}.csv", series, list("wxyz")) for i, series in enumerate(X)]
    assert predicted(capsys, model, write_sheet(tmp_path, files)).splitlines() == output.tolist()


@pytest.mark.parametrize("path", starting_with("study-"), ids=short)
def test_a_model_of_arrays_gives_the_probabilities_and_neighbours_that_it_gave(path, tmp_path, capsys):
    model, X, output = fixture(path)
    np.savez(tmp_path / "new.npz", X=X, subjects=["new"] * len(X), age=20.0 + np.arange(len(X)))
    table = as_release_1_predicted(
        capsys, tmp_path, model, tmp_path / "new.npz", model.stem.removeprefix("study-")
    )
    np.testing.assert_allclose(table.to_numpy(float), output[:, : table.shape[1]], rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("folder", sorted(HERE.glob("release-*/runs")), ids=short)
def test_the_model_of_a_run_prints_what_it_printed(folder, run, tmp_path, capsys):
    files = folder / f"{run}.npz", folder / f"{run}.new.npz"
    if folder.parent.name.startswith("release-1."):
        table = as_release_1_predicted(capsys, tmp_path, *files, run)
    else:
        table = pd.read_csv(io.StringIO(predicted(capsys, *files, *predict_flags(run))))
    expected = pd.read_csv(folder / f"{run}.expected.csv")
    pd.testing.assert_frame_equal(table, expected[table.columns], **tolerance(folder))


@pytest.mark.parametrize("folder", sorted(HERE.glob("release-*/recordings")), ids=short)
def test_a_model_filters_a_recording_as_it_did(folder, capsys):
    table = pd.read_csv(io.StringIO(predicted(capsys, folder / "model.npz", folder / "8.csv", "--proba")))
    pd.testing.assert_frame_equal(table, pd.read_csv(folder / "expected.csv"), rtol=1e-6, atol=1e-6)


def test_predict_names_the_aligned_model_that_it_does_not_use(caplog):
    runs = HERE / "release-1.1/runs"
    assert main(["predict", str(runs / "aligned.npz"), str(runs / "aligned.new.npz")]) == 0
    assert "eigenmetric adapt" in caplog.text


@pytest.mark.parametrize(
    "folder", sorted({*HERE.glob("release-*/whole-run")} - {*RUNS_OF_FORMAT_1}), ids=short
)
def test_the_cached_steps_of_format_2_hold_the_matrices_and_the_scores(folder):
    steps = cached_steps(folder)
    with np.load(folder / "study.npz") as given:
        X, labels = given["X"], given["y"].astype(str)
    np.testing.assert_allclose(steps["matrices"][0].samples.matrices(), X, rtol=1e-5, atol=1e-8)
    found = {
        (one.split, one.method, one.variant, classifier): np.mean(given == labels[one.answers.rows])
        for of_job in steps["predictions"]
        for one in of_job
        for classifier, given in one.answers.predicted.items()
    }
    assert found == pytest.approx(stored_accuracies(folder))


@pytest.mark.parametrize("folder", RUNS_OF_FORMAT_1, ids=short)
def test_the_cached_steps_of_format_1_hold_the_matrices_and_the_scores(folder):
    steps = cached_steps(folder)
    with np.load(folder / "study.npz") as given:
        X, labels = given["X"], given["y"].astype(str)
    (matrices,) = steps["representation"]
    np.testing.assert_allclose(matrices["X"].matrices(), X, rtol=1e-5, atol=1e-8)
    assert matrices["roster"].labels.tolist() == labels.tolist()

    (splits,) = steps["splits"]
    found = {}
    for record in (record for records in steps["predictions"] for record in records):
        tested = np.concatenate([test for _, test in splits["tasks"][0].splits[record["split"]]])
        assert record["rows"].tolist() == tested.tolist()
        for classifier, given in record["predicted"].items():
            found[record["split"], record["method"], record["variant"], classifier] = np.mean(
                given == labels[tested]
            )
    assert found == pytest.approx(stored_accuracies(folder))

    learners = [fit["chain"][0] for models in steps["models"] for fits in models.values() for fit in fits]
    assert learners
    assert all(np.isfinite(learner.transform(X)).all() for learner in learners)
