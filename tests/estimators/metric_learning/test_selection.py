import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from synthetic import wishart_classes

from eigenmetric.estimators.classifiers.knn import KNN
from eigenmetric.estimators.metric_learning.alpha_cml.learner import AlphaCML
from eigenmetric.estimators.metric_learning.alpha_cml.selection import SelectedReading
from eigenmetric.estimators.tuning.folds import inner_folds

CANDIDATES = [{}, {"scale": 1e3}, {"n_neighbors": 5}, {"n_neighbors": 3}, {"max_iter": 1}]


@pytest.mark.parametrize("groups", [None, np.arange(60) // 10])
def test_the_reading_with_the_best_held_out_accuracy_is_refitted(groups):
    X, y = wishart_classes()
    model = SelectedReading(CANDIDATES, output="log").fit(X, y, groups)
    folds = list(inner_folds(y, groups, 3))
    pipelines = [make_pipeline(AlphaCML(**one, output="log"), KNN(input="log")) for one in CANDIDATES]
    scores = [np.mean(cross_val_predict(pipeline, X, y, cv=folds) == y) for pipeline in pipelines]
    assert model.scores_ == pytest.approx(scores)
    best = np.argmax(scores)
    np.testing.assert_array_equal(model.transform(X), pipelines[best][0].fit_transform(X, y))
    summary = model.fit_summary()
    assert summary["chosen"] == CANDIDATES[best]
    assert summary["alpha"] == model.alpha_.tolist()
    assert (model.best_params_, model.best_score_) == (CANDIDATES[best], pytest.approx(max(scores)))


def test_large_data_is_validated_on_one_part(monkeypatch):
    monkeypatch.setattr("eigenmetric.estimators.tuning.folds.VALIDATION_SAMPLES", 10)
    X, y = wishart_classes()
    train, held_out = next(inner_folds(y, None, 3))
    pipeline = make_pipeline(AlphaCML(output="log"), KNN(input="log")).fit(X[train], y[train])
    assert SelectedReading(CANDIDATES).fit(X, y).scores_[0] == pipeline.score(X[held_out], y[held_out])


def test_the_first_reading_is_kept_where_nothing_can_be_held_out():
    X, y = wishart_classes(n_classes=2)
    model = SelectedReading(CANDIDATES[1:]).fit(X, y, groups=y)
    assert (model.chosen_, model.scores_) == (CANDIDATES[1], [])


@pytest.mark.parametrize(
    ("candidates", "message"),
    [([], "candidates="), ([{"scael": 2}], "'scael'.*'scale'"), ([{"scale": -1}], "scale=-1")],
)
def test_bad_candidates_are_named(candidates, message):
    with pytest.raises(ValueError, match=message):
        SelectedReading(candidates).fit(*wishart_classes())
