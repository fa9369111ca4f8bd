"""Decode a new person's gestures trial by trial: python examples/online/decode.py

The EMG is made up. Put your amplifier in the place of ``session``.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from eigenmetric import AdaptiveClassifier, Covariances

GESTURES = ["fist", "open", "pinch"]
N_CHANNELS, N_TIMES = 8, 100
N_CALIBRATION, N_BETWEEN_UPDATES = 15, 30


def session(person: int) -> Iterator[tuple[NDArray[np.float64], str]]:
    """Endless trials of (channel, time), each with its cue. Each round of three cues has every gesture."""
    random = np.random.default_rng(person)
    mixing = np.eye(N_CHANNELS) + 0.25 * random.normal(size=(N_CHANNELS, N_CHANNELS))
    while True:
        for number in random.permutation(len(GESTURES)):
            muscles = random.normal(size=(N_CHANNELS, N_TIMES))
            muscles[number] *= 1.5
            yield mixing @ muscles, GESTURES[number]


def main() -> None:
    # Beforehand: train on six other people. `save` and `load` would carry both objects to another day.
    trials = [(*trial, person) for person in range(6) for trial in islice(session(person), 60)]
    series, cues, people = zip(*trials, strict=True)
    covariances = Covariances().fit(series)
    general = AdaptiveClassifier().fit(covariances.transform(series), cues, groups=people)

    # Calibration: the new person follows five cues of each gesture.
    stream = session(person=6)
    series, cues = zip(*islice(stream, N_CALIBRATION), strict=True)
    seen, labels = list(covariances.transform(series)), list[str | None](cues)
    model = general.adapt(seen, labels)

    # Use: each trial is answered as it comes. Its cue only serves to count the right answers.
    for _ in range(4):
        n_right = n_right_unadapted = 0
        for trial, cue in islice(stream, N_BETWEEN_UPDATES):
            matrix = covariances.transform([trial])
            n_right += model.predict(matrix)[0] == cue
            n_right_unadapted += general.predict(matrix)[0] == cue
            seen.append(matrix[0])
            labels.append(None)
        print(f"{n_right} of {N_BETWEEN_UPDATES} right, and {n_right_unadapted} without adapting")
        # In a pause, learn from the unlabelled trials too: but only if the gestures came equally often.
        model = general.adapt(seen, labels, balanced=True)


if __name__ == "__main__":
    main()
