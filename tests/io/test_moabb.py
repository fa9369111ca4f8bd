"""MOABB's data sets, tried on its made-up one."""

import json
import socket
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from by_hand import printed_commands, run_here

from eigenmetric.errors import InputError
from eigenmetric.io.moabb import read_moabb
from eigenmetric.workflow.locations import WORKFLOW

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

FAKE = {"n_subjects": 3, "n_events": 18, "duration": 60, "seed": 3}


@pytest.fixture(autouse=True)
def _apart_from_home(tmp_path, monkeypatch):
    for name in "MNE_DATA", "MOABB_RESULTS", "_MNE_FAKE_HOME_DIR":
        monkeypatch.setenv(name, str(tmp_path))


def test_the_same_pipeline_scores_the_same_in_both_tools(tmp_path):
    from moabb.datasets.fake import FakeDataset
    from moabb.evaluations import CrossSessionEvaluation, CrossSubjectEvaluation
    from moabb.paradigms import MotorImagery
    from pyriemann.classification import MDM
    from pyriemann.estimation import Covariances
    from sklearn.pipeline import make_pipeline

    evaluations = {"across-sessions": CrossSessionEvaluation, "across-subjects": CrossSubjectEvaluation}
    steps = ["pyriemann.estimation:Covariances", "pyriemann.classification:MDM"]
    config = {
        "out": ".",
        "moabb": {"dataset_settings": FAKE},
        "estimators": {"theirs": {"input": "series", "steps": steps}},
        "comparison": {"methods": ["theirs"], "permutations": 0, "align": False},
        "studies": {kind: {"data": "moabb:FakeDataset", "protocol": {"kind": kind}} for kind in evaluations},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    with chdir(tmp_path):
        run_here(printed_commands("-s", WORKFLOW / "Snakefile", "--configfile", "config.json"))
    ours = pd.read_csv(tmp_path / "scores.csv").set_index(["experiment", "split"])["accuracy"]
    for kind, evaluation in evaluations.items():
        made = evaluation(MotorImagery(), [FakeDataset(**FAKE)], overwrite=True, hdf5_path=str(tmp_path))
        theirs = made.process({"mdm": make_pipeline(Covariances(), MDM())}).groupby("subject")["score"].mean()
        assert theirs.nunique() > 1
        np.testing.assert_allclose(ours[kind], theirs, atol=1e-6)


def test_subjects_sessions_and_times_come_along_also_after_resampling():
    settings = {"dataset_settings": FAKE, "subjects": [2, 3], "paradigm_settings": {"resample": 100}}
    study = read_moabb(None, "FakeDataset", settings, {}, [])
    table = study.metadata
    assert (set(table["subject"]), set(table["session"])) == ({"2", "3"}, {"0", "1"})
    assert study.sampling_rate == 100 and table["recording"].nunique() == 8
    np.testing.assert_allclose(table["onset"][:18], np.linspace(0, 57, 18), atol=0.03)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("BNCI2014001x", {}, "BNCI2014_001"),
        ("FakeDataset", {"subjects": [11]}, "no subject 11"),
        ("FakeDataset", {"paradigm": "P300"}, "does not suit"),
        ("FakeDataset", {"paradigm_settings": {"fmx": 3}}, "fmx"),
    ],
)
def test_a_wrong_setting_is_named(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        read_moabb(None, name, settings, {}, [])


def test_an_offline_run_connects_nowhere(monkeypatch):
    from moabb.datasets.fake import FakeDataset

    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr(
            FakeDataset, "_get_single_subject_data", lambda *_: socket.create_connection(server.getsockname())
        )
        with pytest.raises(InputError, match="the run is offline"):
            read_moabb(None, "FakeDataset", {}, {}, [])
        socket.create_connection(server.getsockname()).close()
