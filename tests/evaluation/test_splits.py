import numpy as np
import pytest
from made_up_studies import study_of

from eigenmetric.errors import InputError
from eigenmetric.evaluation.design.hardest_pairs import hardest_pairs
from eigenmetric.evaluation.design.protocol import Protocol
from eigenmetric.evaluation.design.splits import make_splits, named_random, resolve

ROWS = np.arange(60)
LABELS, GROUPS = (ROWS % 3).astype(str), (ROWS // 12).astype(str)


def splits(groups=GROUPS, split=None, **keys):
    samples = study_of("matrix", [], ROWS.astype(str), LABELS, group=groups, split=split)
    made = make_splits(samples, resolve(Protocol(**keys), samples), named_random(0, "test"))
    assert all(sorted([*train, *test]) == list(ROWS) for train, test in made)
    return made


@pytest.mark.parametrize(
    ("kind", "count"), [("folds", 5), ("group-folds", 5), ("leave-one-out", 60), ("leave-group-out", 5)]
)
def test_cross_validation_tests_each_sample_once(kind, count):
    made = splits(kind=kind)
    assert len(made) == count and sorted(np.concatenate([test for _, test in made])) == list(ROWS)


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"kind": "auto", "n_splits": 3}, 3),
        ({"kind": "train-groups", "train_groups": [0, 3]}, 1),
        ({"kind": "random-groups", "train_size": 2, "n_splits": 7}, 7),
        ({"kind": "group-combinations", "train_size": 2}, 10),
    ],
)
def test_no_group_is_on_both_sides_and_no_split_repeats(keys, count):
    made = splits(**keys)
    assert len({tuple(train) for train, _ in made}) == count
    assert not any(set(GROUPS[train]) & set(GROUPS[test]) for train, test in made)


@pytest.mark.parametrize(
    ("keys", "size"),
    [({"kind": "random", "train_share": 0.4}, 8), ({"kind": "per-class", "train_size": 3}, 3), ({}, 16)],
)
def test_each_class_trains_with_its_share(keys, size):
    for train, _ in splits(groups=None, **keys):
        assert np.unique(LABELS[train], return_counts=True)[1].tolist() == [size] * 3


def test_a_given_split_is_kept():
    ((train, _),) = splits(split=np.where(ROWS < 20, "train", "test"), kind="folds", prefer_given=True)
    assert list(train) == list(range(20))


def test_impossible_splits_are_refused():
    with pytest.raises(InputError, match=r"\b2 groups"):
        splits(groups=None, kind="leave-group-out")
    with pytest.raises(InputError, match="0 test samples"):
        splits(kind="per-class", train_size=20)


def test_hardest_pairs_are_those_of_a_plain_leave_one_out():
    random = np.random.default_rng(1)
    labels = np.repeat(list("abcde"), 15)
    points = random.normal(size=(75, 2)) + np.repeat(random.normal(size=(5, 2)), 15, axis=0)

    def accuracy(pair):
        own, names = points[np.isin(labels, pair)], labels[np.isin(labels, pair)]
        distances = np.linalg.norm(own[:, None] - own, axis=2) + np.diag([np.inf] * 30)
        return np.mean(names[distances.argmin(axis=1)] == names)

    pairs = [(a, b) for a in "abcde" for b in "abcde" if a < b]
    assert hardest_pairs(points, labels, 4) == sorted(pairs, key=accuracy)[:4]
