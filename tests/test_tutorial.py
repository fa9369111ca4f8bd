"""The tutorial and the examples, run as a user runs them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from tiny_copies import pack, skeleton

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]

ROOT = Path(__file__).parents[1]


def shell(commands, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", commands], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_tutorial_takes_two_studies_to_what_it_says_of_them(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("data"))
    text, printed = (ROOT / "docs/tutorial.md").read_text("utf-8"), ""
    for kind, block in re.findall(r"```(sh|text)\n(.*?)```", text, re.DOTALL):
        printed = shell(f"exec 2>&1\n{block}", tmp_path) if kind == "sh" else printed
        assert kind == "sh" or block.strip() in printed
    assert "\r" not in printed and "\x1b" not in printed and "s left" in printed
    for name, note in ("eeg", "are not used: EOG left (eog)"), ("bids", "time points are scrubbed"):
        assert len((ROOT / "examples" / name / "config.yaml").read_text().splitlines()) <= 12
        assert note in (tmp_path / "results" / name / "report.html").read_text("utf-8")
        scores = pd.read_csv(tmp_path / "results" / name / "scores.csv")
        usual = {"log-euclidean", "alpha-cml", "auto", "tangent", "auto-classifier"}
        assert set(scores.method) == usual | ({"auto-decoder"} if name == "eeg" else set())
        assert scores[scores.method == "log-euclidean"].accuracy.mean() > 0.8

    eeg, fmri = tmp_path / "results/eeg/recordings", tmp_path / "results/bids/fmriprep"
    assert all((eeg / "figures" / name).is_file() for name in re.findall(r"`([\w-]+\.svg)`", text))
    first = pd.read_csv(eeg / "connections.csv")[:2]
    assert set(first["channel_a"]) == set(first["channel_b"]) == {"C3 (8 to 13 Hz)", "C4 (8 to 13 Hz)"}
    assert first["effect"].prod() < 0
    table = pd.read_csv(fmri / "connections.csv")
    assert {*table["channel_a"][:3], *table["channel_b"][:3]} == {"Frontal_L", "Frontal_R", "Parietal_L"}
    assert table.query("channel_a == 'Temporal_L'")["p_adjusted"].item() > 0.05
    assert "Frontal_L" in (fmri / "figures/brain.svg").read_text("utf-8")
    printed = shell(
        "eigenmetric predict results/bids/model.npz examples/bids/data/derivatives/fmriprep", tmp_path
    )
    assert printed.splitlines()[1] == "sub-01_task-rest_run-1,control"


def run_example(name, folder):
    """The commands at the top of its config. Returns what they print, errors included."""
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("data"))
    config = (folder / "examples" / name / "config.yaml").read_text()
    return shell("\n".join(["exec 2>&1", *re.findall(r"^#   (.*)", config, re.MULTILINE)]), folder)


def test_the_example_goes_from_scans_to_a_report_and_a_model(tmp_path):
    run_example("nifti", tmp_path)
    example = tmp_path / "examples"
    assert "8 region means" in (tmp_path / "results/nifti/report.html").read_text()
    scores = pd.read_csv(tmp_path / "results/nifti/scores.csv")
    assert scores[scores.method == "log-euclidean"].accuracy.mean() > 0.8

    (example / "nifti/data/atlas.nii.gz").unlink()
    printed = shell("eigenmetric predict results/nifti/model.npz examples/nifti/data/scans.csv", tmp_path)
    assert printed.splitlines()[:3] == ["sample,label", "sub-01,control", "sub-02,patient"]


def test_the_manuals_own_learner_and_fgmdm_join_the_tables_of_msr(tmp_path):
    text = (ROOT / "docs/own-methods.md").read_text("utf-8")
    learner, config = (re.search(rf"```{kind}\n(.*?)```", text, re.DOTALL)[1] for kind in ("python", "yaml"))
    (tmp_path / "whiten.py").write_text(learner)
    (tmp_path / "mine.yaml").write_text(config)
    names = [f"a0{action}_s{subject:02}_e01" for action in (1, 2) for subject in range(1, 11)]
    pack(
        {f"{name}_skeleton3D.txt": skeleton(seed) for seed, name in enumerate(names)},
        tmp_path / "DIR/msr_action3d",
    )
    # FgMDM takes minutes on all 120 channels, and the readings of α-CML are not the point.
    few = "--set representations.msr_action3d.ker-rp.features=positions"
    few += " --set 'experiments.msr.methods.alpha-cml.variants=[]'"
    shell(re.search(r"^    (eigenmetric run .*)", text, re.MULTILINE)[1] + f" {few}", tmp_path)

    scores = pd.read_csv(tmp_path / "results/scores.csv").query("experiment == 'msr' and task == 'ker-rp'")
    ran = scores.groupby("method")["classifier"].agg(set)
    assert ran["fgmdm"] == {"fgmdm"} and ran["whiten"] == ran["log-euclidean"]
    (table,) = tmp_path.glob("results/msr/tables/outside*.csv")
    assert {"fgmdm", "whiten, 1-NN", "α-CML, 1-NN"} <= set(pd.read_csv(table).iloc[:, 0])
    assert "Your methods" in (tmp_path / "results/report.html").read_text("utf-8")


def test_the_online_example_gains_by_adapting():
    lines = shell("python examples/online/decode.py", ROOT).splitlines()
    right, n, unadapted = map(sum, zip(*(map(int, re.findall(r"\d+", line)) for line in lines), strict=True))
    assert n == 120 and right > max(0.9 * n, unadapted + 20)
