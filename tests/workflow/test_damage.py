"""What is cut short, emptied or deleted in a folder of results is made again."""

import shutil
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
import scipy.io
from checkout import Checkout, copy_project
from sheets import write_image, write_sheet

from eigenmetric import load

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]

RELEASED = Path(__file__).parents[1] / "storage/released-run"
SUMMARY = {"summarise", "report"}
FAILING_AT_THE_END = """
import functools

@functools.wraps(run)
def run(whole=run, **arguments):
    whole(**arguments)
    raise RuntimeError
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder that the first release wrote, run again with its own config."""
    checkout = Checkout(copy_project(tmp_path_factory.mktemp("finished")))
    shutil.copytree(RELEASED / "results", checkout.folder / "command")
    shutil.copy(RELEASED / "study.npz", checkout.folder)
    shutil.copy(RELEASED / "study.yaml", checkout.folder / "tiny.yaml")
    checkout.succeed("command")
    return checkout


@pytest.fixture
def checkout(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


def test_a_folder_and_a_config_of_the_first_release_give_its_scores(finished):
    for name in "scores.csv", "study/predictions.csv":
        old, new = (
            pd.read_csv(folder / name) for folder in (RELEASED / "results", finished.folder / "command")
        )
        new = new[new["method"] != "auto-classifier"]  # it has joined the default comparison
        pd.testing.assert_frame_equal(new.iloc[:, : old.shape[1]].reset_index(drop=True), old)


def test_the_model_and_tables_of_a_study_that_is_no_longer_run_are_set_aside(checkout):
    out = checkout.folder / "command"
    shutil.rmtree(out / "set-aside")
    names = ["model.npz", "study/predictions.csv", "study/tables/scores.tex", "study/figures/samples.svg"]
    report = (out / "report.html").read_bytes()
    before = [(out / name).read_bytes() for name in names]
    checkout.write("tiny.yaml", "run: [balance]\nexperiments: {balance: {methods: [euclidean]}}")
    said = checkout.succeed("snakemake", "--config", "out=command").text
    (aside,) = out.glob("set-aside/*")
    assert str(aside) in said and "model.npz" in said
    assert [(aside / name).read_bytes() for name in names] == before
    assert not any((out / name).exists() for name in names)
    assert (aside / "report.html").read_bytes() == report != (out / "report.html").read_bytes()


def test_a_new_model_never_lies_beside_the_old_report(checkout):
    out = checkout.folder / "command"
    shutil.rmtree(out / "set-aside")
    before = {name: (out / name).read_bytes() for name in ("model.npz", "scores.csv", "report.html")}
    checkout.configure("comparison.methods", ["mdm"])
    # A job that fails only after it has written its page.
    with (checkout.folder / "src/eigenmetric/workflow/stages/report.py").open("a") as stage:
        stage.write(FAILING_AT_THE_END)
    failed = checkout.run("command")
    assert failed.status != 0 and {"refit study", "summarise"} <= failed.done
    assert all((out / name).read_bytes() != content for name, content in before.items())
    (aside,) = out.glob("set-aside/*")
    assert {name: (aside / name).read_bytes() for name in before} == before and str(aside) in failed.text


def test_damaged_results_are_made_again(checkout):
    out = checkout.folder / "command"
    whole = {
        name: (out / name).read_bytes() for name in ("model.npz", "scores.csv", "study/tables/scores.tex")
    }
    (out / "model.npz").write_bytes(b"")
    assert "model.npz" in checkout.succeed("command", "-n").waiting["refit study"]
    assert checkout.succeed("command").done == {"refit study"} | SUMMARY
    assert len(load(out / "model.npz").classes_) == 3

    (out / "scores.csv").write_bytes(b"my notes")
    outcome = checkout.succeed("command")
    (kept,) = [path for path in out.glob("set-aside/*/scores.csv") if path.read_bytes() == b"my notes"]
    assert outcome.done == SUMMARY and str(kept.parent) in outcome.text

    (out / "report.html").write_bytes((out / "report.html").read_bytes()[:1000])
    assert checkout.succeed("command").done == {"report"}
    assert (out / "report.html").read_text("utf-8").endswith("</html>")

    for folder in "tables", "study/tables":
        shutil.rmtree(out / folder)
    assert checkout.succeed("command").done == {"report"}
    assert {name: (out / name).read_bytes() for name in whole} == whole
    assert checkout.succeed("command").done == set()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-200], lambda data: data[:300] + bytes(9) + data[309:]]
)
def test_a_damaged_step_is_made_again_before_it_is_read(checkout, damage):
    for path in checkout.folder.glob("command/study/models/auto.*"):
        path.write_bytes(damage(path.read_bytes()))
    checkout.configure("comparison.methods.auto.classifiers", ["knn3"])
    assert (
        checkout.succeed("command").done
        == {"learn study auto", "evaluate study auto", "refit study"} | SUMMARY
    )


def test_renaming_a_sheet_extracts_no_scan_again(tmp_path):
    checkout, random = Checkout(copy_project(tmp_path)), np.random.default_rng(0)
    write_image(tmp_path / "atlas.nii", np.int16([7, 5, 9]).reshape(3, 1, 1))
    scans = [write_image(tmp_path / f"{i}.nii", random.normal(size=(3, 1, 1, 20))) for i in range(4)]
    sheet = write_sheet(tmp_path, scans)
    checkout.write("tiny.yaml", f"data: {sheet.name}\nreading: {{atlas: atlas.nii}}")
    assert len(checkout.succeed("command", "--until", "read").done) == 2
    checkout.configure("data", sheet.rename(tmp_path / "renamed.csv").name)
    assert checkout.succeed("command", "--until", "read").done == {"read renamed"}


def test_an_eeglab_data_file_of_another_name_is_watched(tmp_path):
    checkout = Checkout(copy_project(tmp_path))
    signal = np.random.default_rng(0).normal(size=(2000, 3)).astype("<f4")
    raw = mne.io.RawArray(signal.T * 1e-6, mne.create_info(["C3", "Cz", "C4"], 100, "eeg"))
    raw.set_annotations(mne.Annotations(np.arange(1, 17, 2), 0, ["left", "right"] * 4))
    raw.export(tmp_path / "a.set")
    fields = {name: one for name, one in scipy.io.loadmat(tmp_path / "a.set").items() if name[0] != "_"}
    scipy.io.savemat(tmp_path / "a.set", fields | {"data": "other.fdt"})
    checkout.write("tiny.yaml", "data: a.set\nreading: {events: [left, right], epoch: [0, 0.5]}")
    for scale, expected in (1, {"read a"}), (1, set()), (2, {"read a"}):
        (scale * signal).tofile(tmp_path / "other.fdt")
        assert checkout.succeed("command", "--until", "read").done == expected
