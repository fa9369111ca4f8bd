"""Alignment in a run, the protocols by subject, and the saved model."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import sklearn
from made_up_runs import stored_results
from sklearn.pipeline import make_pipeline
from studies import predicted, run
from subjects import subjects

from eigenmetric import KNN, Align, load, save
from eigenmetric.errors import InputError
from eigenmetric.model.adapt import adapt
from eigenmetric.model.predict import predict

pytestmark = pytest.mark.slow

X, Y, GROUPS = subjects(7, effect=2.0, shift=1.0)
SEEN, NEW = GROUPS < 6, GROUPS == 6
STUDY = {"X": X[SEEN], "y": Y[SEEN], "groups": GROUPS[SEEN]}
SESSIONS = np.arange(240) // 20 % 2
NEAREST = {"log-euclidean": {"classifiers": ["knn1"]}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aligned")
    run(folder, NEAREST | {"auto-classifier": {}}, {"kind": "across-subjects"}, report=True, **STUDY)
    return folder


def labels(model, folder, **arrays):
    np.savez(folder / "new.npz", **arrays)
    return pd.read_csv(io.StringIO(predict(model, folder / "new.npz")))["label"].to_numpy()


def test_each_subject_is_scored_as_given_and_aligned_as_by_the_plain_estimators(folder):
    scores = pd.read_csv(folder / "scores.csv").query("method == 'log-euclidean'")
    table = scores.pivot(index="split", columns="variant", values="accuracy")
    assert table.index.tolist() == list(range(6)) and table["aligned"].mean() > table["default"].mean() + 0.1
    with sklearn.config_context(enable_metadata_routing=True):
        train, test = GROUPS < 5, GROUPS == 5
        model = make_pipeline(Align(), KNN()).fit(X[train], Y[train], domains=GROUPS[train])
        assert table.loc[5, "aligned"] == pytest.approx(
            np.mean(model.predict(X[test], domains=GROUPS[test]) == Y[test])
        )


def test_the_headline_is_that_of_predict_and_the_score_after_adapting_stands_beside_it(folder):
    study = stored_results(folder).summaries["own"].study
    assert study.model.variant == "default"
    assert study.finding.adapted_score > study.finding.score + 0.1
    assert list(study.adaptation.by_labels) == [0, 5, 10]
    assert (folder / "own/figures/adapting.svg").is_file()
    curve = pd.read_csv(folder / "own/tables/few-samples.csv").set_index("Method").loc["Log-Euclidean, 1-NN"]
    assert curve.index.tolist() == ["As given", "2", "5", "10", "20", "All"]
    assert curve["10"] > curve["As given"] + 10
    assert (folder / "own/figures/few-samples.svg").is_file()
    assert len(pd.read_csv(folder / "own/tables/subjects-aligned.csv")) == 6


def test_no_name_and_no_other_sample_bears_on_an_answer(folder, tmp_path):
    model = folder / "model.npz"
    alone = [load(model).predict(one[None])[0] for one in X[NEW]]
    for told in {}, {"groups": ["zoe"] * 40}, {"subjects": [2] * 40}, {"groups": np.arange(100, 140)}:
        assert labels(model, tmp_path, X=X[NEW], **told).tolist() == alone
    assert isinstance(load(model, aligned=True)[0], Align)


def test_adapting_to_half_of_a_new_subject_labels_the_other_half(folder, tmp_path):
    np.savez(tmp_path / "batch.npz", X=X[NEW][:20])
    adapt(folder / "model.npz", tmp_path / "batch.npz", tmp_path / "zoe.npz", balanced=True)
    assert np.mean(labels(tmp_path / "zoe.npz", tmp_path, X=X[NEW][20:]) == Y[NEW][20:]) >= 0.95


def test_a_model_adapted_to_four_samples_trusts_sound_ones_and_not_an_artefact(folder, tmp_path):
    np.savez(tmp_path / "batch.npz", X=X[NEW][:4], y=Y[NEW][:4])
    adapt(folder / "model.npz", tmp_path / "batch.npz", tmp_path / "zoe.npz", balanced=False)
    known, later = load(tmp_path / "zoe.npz").range_, X[NEW][4:].copy()
    later[0, 0] *= 1000
    later[0, :, 0] *= 1000
    trust = known.trust(known.excess(later, later.shape[1:]))
    assert trust[0] < 0.01 and (trust[1:] == 1).all()


def test_a_saved_pipeline_that_aligns_must_be_adapted_before_it_labels(tmp_path):
    model = make_pipeline(Align(), KNN(5)).fit(X[SEEN], Y[SEEN], align__domains=GROUPS[SEEN])
    save(model, tmp_path / "model.npz")
    with pytest.raises(InputError, match="eigenmetric adapt"):
        labels(tmp_path / "model.npz", tmp_path, X=X[NEW], groups=["zoe"] * 40)
    adapt(tmp_path / "model.npz", tmp_path / "new.npz", tmp_path / "zoe.npz", balanced=True)
    assert np.mean(labels(tmp_path / "zoe.npz", tmp_path, X=X[NEW]) == Y[NEW]) > 0.9


def test_no_test_label_bears_on_an_aligned_prediction(tmp_path):
    split = np.where(GROUPS[SEEN] < 4, "train", "test")
    one = run(tmp_path / "one", NEAREST, split=split, **STUDY)
    two = run(
        tmp_path / "two",
        NEAREST,
        split=split,
        **STUDY | {"y": np.where(split == "test", GROUPS[SEEN] % 2, Y[SEEN])},
    )
    assert (
        predicted(one, "log-euclidean", "knn1", "aligned")
        == predicted(two, "log-euclidean", "knn1", "aligned")
        != []
    )


def test_groups_of_one_class_are_not_aligned_and_the_report_says_why(tmp_path):
    experiment = run(tmp_path, NEAREST, **STUDY | {"y": GROUPS[SEEN] % 2})
    assert set(experiment.predictions["variant"]) == {"default"}
    assert not experiment.domain and any("align" in str(note) for note in experiment.notes)
    with pytest.raises(ValueError, match="aligned"):
        load(tmp_path / "model.npz", aligned=True)


def test_a_users_variant_keeps_the_name_aligned_and_the_report_says_that_nothing_is(tmp_path):
    methods = {"log-pca": {"classifiers": ["knn1"], "variants": ["aligned"]}}
    keys = {"variants": {"log-pca": {"aligned": {"n_components": 2}}}}
    experiment = run(tmp_path, methods, keys=keys, **STUDY)
    assert set(experiment.predictions["variant"]) == {"default", "aligned"}
    assert not experiment.domain and any("aligned" in str(note) for note in experiment.notes)


def test_across_sessions_each_subject_has_its_own_model_and_one_session_is_not_enough(tmp_path):
    sessions = np.where(GROUPS[SEEN] == 0, 0, SESSIONS)
    experiment = run(tmp_path, NEAREST, {"kind": "across-sessions"}, sessions=sessions, **STUDY)
    assert experiment.domain == "session of each group"
    assert set(experiment.predictions["group"]) == set("12345")
    assert any(re.search(r": 0\b", str(note)) for note in experiment.notes)
    first, second = slice(40, 60), slice(60, 80)
    expected = [
        KNN().fit(X[a], Y[a].astype(str)).predict(X[b]) for a, b in ((second, first), (first, second))
    ]
    assert predicted(experiment, "log-euclidean", "knn1")[:40] == np.concatenate(expected).tolist()
    assert experiment.design.has_own_models


def test_within_a_subject_folds_are_stretches_of_time_and_nothing_is_aligned(tmp_path):
    experiment = run(tmp_path, NEAREST, {"kind": "within-subject", "n_splits": 4}, **STUDY)
    assert set(experiment.predictions["variant"]) == {"default"}
    assert experiment.baselines["sample"].tolist() == list(map(str, range(240)))
    assert set(experiment.baselines["n_train"]) == {30} and len(experiment.scores) == 6


def test_a_given_split_that_parts_a_session_is_no_test_across_sessions(tmp_path):
    split = np.where(np.arange(240) % 4 < 2, "train", "test")
    with pytest.raises(InputError, match="session"):
        run(
            tmp_path,
            NEAREST,
            {"kind": "across-sessions", "prefer_given": True},
            sessions=SESSIONS,
            split=split,
            **STUDY,
        )
