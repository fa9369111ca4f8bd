import numpy as np
import pytest

from eigenmetric.estimators.tuning.folds import class_subsample, three_folds, validation_folds
from eigenmetric.estimators.tuning.grid import Grid, first_of_best, middle_of_best, steadiest_of_best
from eigenmetric.estimators.tuning.search import choose, search_by_predictions


def test_the_best_candidate_wins_and_the_search_is_stated():
    found = choose(
        Grid({"a": (1, 2, 3), "b": 0.5}), lambda all_: [-each["a"] for each in all_], "a test"
    ).summary()
    assert "(1, 2, 3)" in found.pop("search")
    assert found == {"chosen": {"a": 1, "b": 0.5}, "validation_score": -1, "edges": []}


def test_equal_scores_and_no_scores_give_the_middle():
    assert choose(Grid({"a": (1, 2, 3)}), lambda _: [0, 0, 0], "").summary()["chosen"] == {"a": 2}
    found = search_by_predictions({"a": [1, 2, 3]}, None, np.array([0, 1]), None, 0)
    assert (found["chosen"], found["validation_score"]) == ({"a": 2}, None)


def test_fixed_settings_cost_no_fit():
    assert search_by_predictions({"a": np.float64(2), "b": (3,)}, None, np.arange(9) % 2, None, 0)[
        "chosen"
    ] == {
        "a": 2,
        "b": 3,
    }


def test_groups_are_held_out_whole_and_each_sample_once():
    codes, groups, seen = np.arange(60) % 2, np.arange(60) // 10, []

    def predict(train, held_out, candidates):
        assert not set(groups[train]) & set(groups[held_out])
        seen.extend(held_out)
        return [codes[held_out] ^ each["flip"] for each in candidates]

    found = search_by_predictions({"flip": (0, 1)}, predict, codes, groups, 0)
    assert sorted(seen) == list(range(60))
    assert (found["chosen"], found["validation_score"]) == ({"flip": 0}, 1.0)


@pytest.mark.parametrize(
    ("prefer", "of_equals", "without_scores"),
    [(first_of_best, 0, 0), (middle_of_best, 2, 3), (steadiest_of_best, 5, 3)],
)
def test_each_rule_picks_among_the_best_alone(prefer, of_equals, without_scores):
    assert prefer(np.array([0.9, 0.1, 0.9, 0.2, 0.8, 0.9, 0.8])) == of_equals
    assert prefer(np.full(7, np.nan)) == without_scores


@pytest.mark.parametrize(
    ("values", "scores", "edges"),
    [
        ((0.1, 1.0, 10.0), [1, 2, 3], ["highest a"]),
        ((10.0, 1.0, 0.1), [1, 2, 3], ["lowest a"]),
        ((0.1, 1.0, 10.0), [1, 3, 2], []),
        ((0.1, 1.0, 10.0), [1, 3, 3], []),
        ((0.0, 0.3), [2, 1], []),
        ((1, 3), [2, 1], []),
        (("x", "y"), [1, 2], []),
    ],
)
def test_a_search_says_where_a_wider_range_might_do_better(values, scores, edges):
    assert choose(Grid({"fixed": 1.0, "a": values}), lambda _: scores, "").edges == edges


def test_a_large_search_keeps_every_class():
    codes = np.arange(3584) % 112
    ((train, held_out),) = three_folds(codes, None, 0)
    assert len(set(codes[train])) == len(set(codes[held_out])) == 112
    assert len(train) + len(held_out) == len(codes)


def test_a_classifier_searches_on_whole_classes_and_on_no_more_than_128():
    codes = np.arange(1500) // 3
    train, held_out = validation_folds(codes, None)[0]
    assert np.bincount(np.bincount(codes[np.r_[train, held_out]], minlength=500)).tolist() == [372, 0, 0, 128]
    assert len(class_subsample(codes[:384], 0)) == 384
