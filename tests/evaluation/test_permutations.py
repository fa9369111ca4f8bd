import numpy as np
import pytest
from made_up_studies import study_of

from eigenmetric.evaluation.design.permutations import exchangeability_of, p_values


def exchange(labels, **columns):
    texts = {name: np.array(list(cells)) for name, cells in columns.items()}
    labels = np.array(list(labels))
    return exchangeability_of(study_of("matrix", [], np.arange(len(labels)), labels, **texts))


def dealt(found, labels):
    batches = found.shuffles(300, np.random.default_rng(0))
    of_units = found.of_units(np.array(list(labels)))
    return {"".join(row) for batch in batches for row in of_units[batch][:, found.units]}


@pytest.mark.parametrize(
    ("labels", "columns", "scheme", "expected"),
    [
        ("aab", {}, "samples", "aab aba baa"),
        ("aabbb", {"group": "11223"}, "whole groups", "aabbb bbaab bbbba"),
        ("abab", {"group": "1122"}, "samples, within group", "abab abba baab baba"),
        ("aabb", {"group": "1122", "subject": "1122"}, "whole subjects", "aabb bbaa"),
        (
            "aabbab",
            {"group": "111122", "session": "112212"},
            "whole sessions, within group",
            "aabbab aabbba bbaaab bbaaba",
        ),
        ("aabb", {"recording": "1122"}, "whole recordings", "aabb bbaa"),
        (
            "aabab",
            {"group": "11122", "subject": "11234"},
            "whole subjects, within group",
            "aabab aabba bbaab bbaba",
        ),
    ],
)
def test_just_the_exchangeable_labels_change_places(labels, columns, scheme, expected):
    found = exchange(labels, **columns)
    assert found.scheme == scheme
    assert dealt(found, labels) == set(expected.split())
    renamings = {labels, labels.translate(str.maketrans("ab", "ba"))} & set(expected.split())
    least_p = found.least_p(np.array(list(labels)), 2000, np.random.default_rng(0))
    assert least_p == pytest.approx(len(renamings) / len(expected.split()), abs=0.04)


def test_a_subject_stays_whole_where_the_groups_cut_across_it():
    found = exchange("aabb", group="1212", subject="1122")
    assert dealt(found, "aabb") == {"aabb", "bbaa"}


def test_labels_stay_within_a_site_and_near_their_age():
    assert dealt(exchange("abaa").within("site", np.array(list("nnss"))), "abaa") == {"abaa", "baaa"}
    labels = "aaaaab" + "bbbbbb"
    assert {row[6:] for row in dealt(exchange(labels).within("age", np.arange(12.0)), labels)} == {"bbbbbb"}


def test_the_truth_counts_as_a_shuffle_and_so_does_a_tie():
    assert p_values(np.array([9.0, 3.0, 0.0]), np.array([1.0, 2.0, 3.0])).tolist() == [0.25, 0.5, 1.0]
