import numpy as np
from scipy.optimize import rosen, rosen_der

from eigenmetric.estimators.metric_learning.descent import descend


def rosenbrock(x):
    return rosen(x), rosen_der(x)


def test_finds_the_floor_of_a_curved_valley_in_few_steps():
    result = descend(rosenbrock, np.zeros(5), max_iter=100, tol=0)
    np.testing.assert_allclose(result.point, 1, atol=1e-5)
    assert (np.diff(result.history) < 0).all()


def test_stays_inside_a_wall():
    def walled(x):
        return (np.inf, 0 * x) if x[0] >= 0.5 else (-10 * x[0] - np.log(0.5 - x[0]), 1 / (0.5 - x) - 10)

    np.testing.assert_allclose(descend(walled, np.zeros(1), 50, 0).point, 0.4, atol=1e-6)


def test_says_why_it_stopped():
    capped = descend(rosenbrock, np.zeros(5), 3, 0)
    assert (capped.stop_reason, len(capped.history)) == ("reached max_iter", 4)
    assert descend(rosenbrock, np.ones(5), 3, 0).stop_reason == "converged"
    assert descend(lambda x: (rosen(x) + 1, rosen_der(x)), np.zeros(5), 500, 1e-3).stop_reason == "converged"
    corner = descend(lambda x: (abs(x[0]), np.ones(1)), np.zeros(1), 3, 0)
    assert corner.stop_reason == "no step lowers the objective"
