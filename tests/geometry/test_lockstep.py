import threading

import pytest

from eigenmetric.geometry.lockstep import in_lockstep


def doubled(questions):
    return [2 * question for question in questions]


def test_each_solver_hears_the_answers_to_its_own_questions():
    solvers = [lambda ask: ask(ask(1)), lambda ask: ask(5), lambda ask: 0]
    assert in_lockstep(solvers, doubled) == [4, 10, 0]


def test_an_error_in_one_solver_ends_the_others():
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        in_lockstep([lambda ask: ask(1), lambda ask: 1 / 0, lambda ask: ask(1)], doubled)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()
