"""A sample that is alone in its class or its site would be stored as that class's or site's mean."""

import shlex

import numpy as np
import pytest
import yaml
from made_up_runs import stored_results
from studies import run
from subjects import subjects

from eigenmetric import load
from eigenmetric.errors import InputError

pytestmark = pytest.mark.slow

X, Y, SUBJECTS = subjects(3, n_each=20, shift=0.0, effect=2.0)
LABELS, ROWS = np.array(["rest", "move"])[Y], np.arange(60)
TANGENT = {"tangent": {}}


def test_a_stray_label_is_refused_and_the_remedy_shows_the_effect(tmp_path):
    y = np.where(ROWS == 7, "it's, $HOME", np.where(ROWS > 53, "pending", LABELS))
    with pytest.raises(InputError, match=r"only ones of their class, not counting copies: 7 \(") as refusal:
        run(tmp_path, TANGENT, X=X, y=y)
    assert not (tmp_path / "model.npz").exists()
    (setting,) = shlex.split(str(refusal.value).partition("--set ")[2])
    labels = yaml.safe_load(setting.removeprefix("reading.exclude_labels="))
    run(tmp_path, TANGENT, keys={"reading": {"exclude_labels": labels}}, X=X, y=y)
    assert stored_results(tmp_path).summaries["own"].study.finding.effect == "shown"
    assert load(tmp_path / "model.npz").classes_.tolist() == ["move", "rest"]


def test_the_remedy_keeps_the_labels_that_were_already_left_out(tmp_path):
    y = np.where(ROWS == 7, "mvoe", np.where(ROWS > 53, "later", LABELS))
    with pytest.raises(InputError, match=r'exclude_labels=\["mvoe", "later"\]'):
        run(tmp_path, TANGENT, keys={"reading": {"exclude_labels": ["later"]}}, X=X, y=y)


def test_a_sample_and_its_copy_are_one_sample(tmp_path):
    with pytest.raises(InputError, match="only ones of their class"):
        run(
            tmp_path,
            TANGENT,
            X=X[np.r_[ROWS, 7]],
            y=np.where(np.r_[ROWS, 7] == 7, "rare", LABELS[np.r_[ROWS, 7]]),
        )


def test_each_subject_with_a_model_needs_two_of_each_class(tmp_path):
    data = {"X": X, "y": np.where(np.isin(ROWS, [3, 11, 27, 43, 51]), "blink", LABELS), "groups": SUBJECTS}
    with pytest.raises(InputError, match=r"copies: 27 \('blink' within subject 1\)\."):
        run(tmp_path, TANGENT, {"kind": "within-subject"}, **data)
    run(tmp_path, TANGENT, {"kind": "across-subjects"}, **data)
    assert "blink" in load(tmp_path / "model.npz").classes_


def test_a_subject_without_a_model_still_trains_the_adaptive_one(tmp_path):
    y, groups = np.where(ROWS == 59, "blink", LABELS), np.where(ROWS == 59, 9, SUBJECTS)
    with pytest.raises(InputError, match=r"copies: 59 \('blink'\)\."):
        run(tmp_path, TANGENT, {"kind": "within-subject"}, X=X, y=y, groups=groups)


def test_a_site_of_one_sample_is_refused_only_if_its_mean_is_to_be_removed(tmp_path):
    data = {"X": X, "y": LABELS, "sites": np.where(ROWS == 5, "Oslo", np.array(["Lyon", "Kiel"])[ROWS // 30])}
    with pytest.raises(InputError, match=r"only ones with their site: 5 \('Oslo'\)"):
        run(tmp_path, TANGENT, {"kind": "folds"}, {"comparison": {"remove": ["site"]}}, **data)
    run(tmp_path, TANGENT, {"kind": "folds"}, **data)
    assert (tmp_path / "model.npz").exists()
