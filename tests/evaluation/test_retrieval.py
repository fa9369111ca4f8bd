import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from eigenmetric.errors import InputError
from eigenmetric.evaluation.scoring.retrieval import retrieval_scores


def test_scores_equal_those_of_one_query_at_a_time():
    rng = np.random.default_rng(0)
    distances, queries, gallery = (
        rng.random((300, 40)),
        rng.choice(list("abc"), 300),
        np.resize(list("abc"), 40),
    )
    top, average, nearest = retrieval_scores(distances, queries, gallery)
    np.testing.assert_array_equal(nearest, distances.argsort(axis=1)[:, :5])
    for i in range(0, 300, 13):
        assert top[i] == np.mean(gallery[nearest[i]] == queries[i])
        assert average[i] == pytest.approx(average_precision_score(gallery == queries[i], -distances[i]))


def test_ties_rank_in_gallery_order_and_a_small_gallery_is_taken_whole():
    top, average, nearest = retrieval_scores(np.zeros((2, 4)), ["a", "absent"], ["b", "a", "b", "a"])
    assert top.tolist() == average.tolist() == [0.5, 0.0]
    assert nearest.tolist() == [[0, 1, 2, 3]] * 2


def test_wrong_shapes_and_nan_are_refused():
    with pytest.raises(InputError, match=r"\(2, 3\).*3 query labels"):
        retrieval_scores(np.zeros((2, 3)), [0, 1, 2], [0, 1])
    with pytest.raises(InputError, match="NaN for query 1"):
        retrieval_scores(np.array([[0.0], [np.nan]]), [0, 1], [0])
