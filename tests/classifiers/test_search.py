import numpy as np

from eigenmetric.classifiers.search import choose, search


def test_the_best_candidate_wins_and_the_search_is_stated():
    found = choose({"a": (1, 2, 3), "b": 0.5}, lambda all_: [-each["a"] for each in all_], "a test")
    assert found == {
        "chosen": {"a": 1, "b": 0.5},
        "search": "a in (1, 2, 3), by a test.",
        "validation_score": -1,
    }


def test_equal_scores_and_no_scores_give_the_middle():
    assert choose({"a": (1, 2, 3)}, lambda _: [0, 0, 0], "")["chosen"] == {"a": 2}
    found = search({"a": [1, 2, 3]}, None, np.array([0, 1]), None, 0)
    assert (found["chosen"], found["validation_score"]) == ({"a": 2}, None)


def test_fixed_settings_cost_no_fit():
    assert search({"a": np.float64(2), "b": (3,)}, None, np.arange(9) % 2, None, 0)["chosen"] == {
        "a": 2,
        "b": 3,
    }


def test_groups_are_held_out_whole_and_each_sample_once():
    codes, groups, seen = np.arange(60) % 2, np.arange(60) // 10, []

    def predict(train, held_out, candidates):
        assert not set(groups[train]) & set(groups[held_out])
        seen.extend(held_out)
        return [codes[held_out] ^ each["flip"] for each in candidates]

    found = search({"flip": (0, 1)}, predict, codes, groups, 0)
    assert sorted(seen) == list(range(60))
    assert (found["chosen"], found["validation_score"]) == ({"flip": 0}, 1.0)
    assert "whole groups" in found["search"]
