"""A user's own estimators, through the stages."""

import numpy as np
import pytest
from pyriemann.classification import FgMDM
from pyriemann.tangentspace import TangentSpace
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from studies import SPLIT, TRAIN, X, Y, predicted, run

from eigenmetric import KNN, AlphaCML, CayleyKleinLMNN, load
from eigenmetric.errors import InputError
from eigenmetric.model.building import call, make_model, make_steps
from eigenmetric.model.external import labels_samples
from eigenmetric.model.predict import predict
from eigenmetric.model.step import Step

pytestmark = pytest.mark.slow

LABELS = Y.astype(str)
ORACLE = '''
class Oracle:
    """Reads the label from the group, which it must therefore be given at both times."""

    def fit(self, X, y, groups):
        self.known = {int(group) // 2: label for group, label in zip(groups, y)}
        X[:] = 0

    def predict(self, X, groups):
        return [self.known[int(group) // 2] for group in groups]
'''


def test_each_list_gives_what_the_same_pipeline_gives(tmp_path):
    estimators = {
        "fgmdm": ["pyriemann.classification:FgMDM"],
        "after-ours": ["eigenmetric:AlphaCML", "pyriemann.classification:FgMDM"],
        "before-ours": "pyriemann.tangentspace:TangentSpace",
        "theirs": [
            "pyriemann.tangentspace:TangentSpace",
            {"class": "sklearn.linear_model:LogisticRegression", "settings": {"C": 0.01}},
        ],
    }
    plain = {
        ("fgmdm", "fgmdm"): [FgMDM()],
        ("after-ours", "after-ours"): [AlphaCML(), FgMDM()],
        ("before-ours", "knn3"): [TangentSpace(), KNN(3)],
        ("theirs", "theirs"): [TangentSpace(), LogisticRegression(C=0.01)],
    }
    experiment = run(
        tmp_path, {name: {} for name in estimators}, keys={"estimators": estimators}, split=SPLIT
    )
    for candidate, steps in plain.items():
        model = make_pipeline(*steps).fit(X[TRAIN], LABELS[TRAIN])
        assert predicted(experiment, *candidate) == model.predict(X[~TRAIN]).tolist()
    scores = experiment.predictions.query("method == 'theirs'")[["score_0", "score_1", "score_2"]]
    np.testing.assert_allclose(scores, model.predict_proba(X[~TRAIN]), atol=1e-6)
    assert set(experiment.scores.query("method == 'before-ours'")["classifier"]) == {
        "knn1",
        "knn3",
        "knn5",
        "knn7",
        "svm",
    }
    assert experiment.selection is None and not (tmp_path / "model.npz").exists()


def test_a_winner_that_needs_pickle_gives_way_to_the_best_that_does_not(tmp_path):
    (tmp_path / "oracle.py").write_text(ORACLE)
    keys = {"estimators": {"oracle": ["oracle.py:Oracle"]}}
    methods = {"oracle": {}, "log-euclidean": {"classifiers": ["knn1"]}}
    two_a_class = 2 * Y + np.arange(len(Y)) // 3 % 2
    experiment = run(tmp_path, methods, {"kind": "folds"}, keys, report=True, groups=two_a_class)
    assert experiment.scores.query("method == 'oracle'")["accuracy"].min() == 1
    assert experiment.selection.saved.method == "log-euclidean"
    assert load(tmp_path / "model.npz").score(X, Y) == 1
    for said in tmp_path / "report.html", next(tmp_path.glob(".state/report.*")):
        assert experiment.selection.reason in said.read_text("utf-8")
    assert [one.method for one in experiment.selection.passed_over] == ["oracle"]
    assert str(tmp_path) not in (tmp_path / "provenance.json").read_text("utf-8")


def test_steps_of_scikit_learn_that_a_file_can_hold_are_saved(tmp_path):
    steps = ["eigenmetric:LEITML", "sklearn.preprocessing:StandardScaler", "sklearn.svm:SVC"]
    run(tmp_path, {"mixed": {}}, keys={"estimators": {"mixed": steps}}, y=10 * Y - 8, split=SPLIT)
    labels = load(tmp_path / "model.npz").predict(X)
    assert labels.dtype.kind == "i" and np.mean(labels == 10 * Y - 8) > 0.6
    printed = predict(tmp_path / "model.npz", tmp_path / "own.npz").splitlines()[1:]
    assert [int(row.split(",")[1]) for row in printed] == labels.tolist()


@pytest.mark.parametrize(
    ("path", "code", "message"),
    [
        ("pyreimann.classification:FgMDM", "", "pyreimann.classification is not installed"),
        ("pyriemann.classification:FGMDM", "", "has no class FGMDM. Did you mean 'FgMDM'"),
        ("absent.py:Mine", "", r"absent.py does not exist"),
        ("user.py:Mine", "class Mine(:", r"Loading user.py failed with SyntaxError"),
        ("user.py:Mine", "\nimport nowhere", r"No module named 'nowhere' \(user.py, line 2\)"),
        (
            "user.py:Mine",
            "class Mine:\n def __init__(self, size): pass",
            "Making user.py:Mine failed.*'size'",
        ),
        ("user.py:Mine", "class Mine: pass", "Mine has no method fit"),
        (
            "user.py:Mine",
            "class Mine:\n def fit(s, X, y): 1 / 0",
            r"Mine.fit failed with Zero.*\(user.py, line 2",
        ),
        ("user.py:Mine", "class Mine:\n def fit(s, X, y): exit(0)", "Mine.fit failed with SystemExit"),
        ("user.py:Mine", "class Mine:\n fit = predict = lambda *_: None", "an entry for each of the 60"),
        ("user.py:Mine", "class Mine:\n fit = predict = lambda *_: [7] * 60", "'7', which is not one of the"),
    ],
)
def test_an_error_is_one_line_that_names_its_place(path, code, message, tmp_path):
    (tmp_path / "user.py").write_text(code)
    with pytest.raises(InputError, match=message) as raised:
        files = [tmp_path / "user.py", tmp_path / "absent.py"]
        model = make_pipeline(*make_steps([Step(path)], 0, files))
        call(call(model, "fit", X, LABELS, metadata={}), "predict", X, metadata={})
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("bases", [(), (BaseEstimator,), (BaseEstimator, ClassifierMixin, TransformerMixin)])
def test_a_classifier_that_can_also_transform_is_scored_by_its_own_answers(bases):
    assert labels_samples(type("Both", bases, {"predict": None, "transform": None})())
    assert not labels_samples(KMeans())


def test_settings_for_classifiers_that_cannot_follow_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"mine.*svm__C"):
        run(
            tmp_path, {"mine": {"sweep": {"svm__C": [1]}}}, keys={"estimators": {"mine": ["eigenmetric:SVM"]}}
        )


def as_steps(listed):
    return [Step(one["class"], one["settings"]) for one in listed]


def steps(*paths, **settings):
    return [{"class": path, "settings": settings.get(path.rpartition(":")[2], {})} for path in paths]


@pytest.mark.parametrize("last", ["eigenmetric:KNN", "sklearn.neighbors:KNeighborsClassifier"])
def test_learned_distances_reach_the_next_step_as_distances(last):
    mixed = {"geometry": "mixed", "curvature": 1.0, "penalty": 0.1, "whitening": 0.0}
    points = X.reshape(len(X), -1)
    listed = steps("eigenmetric:CayleyKleinLMNN", last, CayleyKleinLMNN=mixed)
    listed[1]["settings"] = {"n_neighbors": 1}
    model = make_model(as_steps(listed), None, None, 0).fit(points[TRAIN], LABELS[TRAIN])
    learner = CayleyKleinLMNN(**mixed).fit(points[TRAIN], LABELS[TRAIN])
    nearest = learner.pairwise_distances(points[~TRAIN], points[TRAIN]).argmin(axis=1)
    assert model.predict(points[~TRAIN]).tolist() == LABELS[TRAIN][nearest].tolist()
    with pytest.raises(InputError, match=r"sklearn.svm:SVC.*precomputed"):
        make_model(as_steps([listed[0], *steps("sklearn.svm:SVC")]), None, None, 0)


def test_scores_of_pairs_of_classes_are_not_taken_for_those_of_classes():
    listed = steps("eigenmetric:CDL", "sklearn.svm:SVC", SVC={"decision_function_shape": "ovo"})
    assert not hasattr(make_model(as_steps(listed), None, None, 0)[-1], "decision_function")


def test_a_model_is_saved_from_all_the_groups_where_only_pairs_of_classes_are_scored(tmp_path):
    protocol = {"kind": "group-folds", "n_splits": 2, "hardest_pairs": 2}
    run(tmp_path, {"leml": {"classifiers": ["knn1"]}}, protocol, groups=np.arange(60) // 15)
    assert load(tmp_path / "model.npz").score(X, Y) == 1
