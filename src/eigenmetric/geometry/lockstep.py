"""Run several solvers side by side, so that one matrix product can answer all their questions.

A solver such as SciPy's L-BFGS cannot be paused between steps, except in a thread of its own. The questions
are gathered in the order of the solvers, so no result depends on how the threads are scheduled.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
Ask = Callable[[Any], Any]
_GIVE_UP = object()


def in_lockstep(
    solvers: Sequence[Callable[[Ask], T]], answer: Callable[[list[Any]], Sequence[Any]]
) -> list[T]:
    """Each solver gets a function that takes a question, and waits for the ``answer`` to all of them."""
    said: list[SimpleQueue[tuple[str, Any]]] = [SimpleQueue() for _ in solvers]
    heard: list[SimpleQueue[Any]] = [SimpleQueue() for _ in solvers]

    def work(place: int) -> None:
        def listen() -> Any:
            if (reply := heard[place].get()) is _GIVE_UP:
                raise CancelledError
            return reply

        def ask(question: Any) -> Any:
            said[place].put(("question", question))
            return listen()

        try:
            listen()
            said[place].put(("result", solvers[place](ask)))
        except BaseException as error:
            said[place].put(("error", error))

    for place in range(len(solvers)):
        Thread(target=work, args=(place,), daemon=True).start()
    try:
        return _take_turns(said, heard, answer)
    finally:
        # After an error or Ctrl-C, the other solvers would wait for good, and keep their arrays.
        for queue in heard:
            queue.put(_GIVE_UP)


def _take_turns(
    said: list[SimpleQueue[tuple[str, Any]]],
    heard: list[SimpleQueue[Any]],
    answer: Callable[[list[Any]], Sequence[Any]],
) -> list[Any]:
    results, answers = {}, dict.fromkeys(range(len(said)))
    while answers:
        questions = {}
        # Only one solver runs at a time, so they do not fight for the interpreter.
        for place, reply in answers.items():
            heard[place].put(reply)
            kind, content = said[place].get()
            if kind == "error":
                raise content
            if kind == "result":
                results[place] = content
            else:
                questions[place] = content
        answers = dict(zip(questions, answer(list(questions.values())) if questions else [], strict=True))
    return [results[place] for place in range(len(said))]
