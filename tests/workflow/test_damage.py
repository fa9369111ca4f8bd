"""What is cut short, emptied or deleted in a folder of results is made again."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from checkout import Checkout, copy_project
from sheets import write_image, write_sheet

from eigenmetric import load

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]

RELEASED = Path(__file__).parents[1] / "storage/released-run"
SUMMARY = {"summarise", "report"}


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


def test_damaged_results_are_made_again(checkout):
    out = checkout.folder / "command"
    whole = {
        name: (out / name).read_bytes() for name in ("model.npz", "scores.csv", "study/tables/scores.tex")
    }
    (out / "model.npz").write_bytes(b"")
    assert "refit study: its file model.npz is not as it left it" in checkout.succeed("command", "-n").text
    assert checkout.succeed("command").done == {"refit study"} | SUMMARY
    assert len(load(out / "model.npz").classes_) == 3

    (out / "scores.csv").write_bytes(b"")
    assert checkout.succeed("command").done == SUMMARY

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
