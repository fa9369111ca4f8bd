"""
Adapting to a new subject
=========================

Electrodes never sit the same way twice, so a model does worse on a new person. A short batch of that
person's trials can correct this, even without labels.
"""

import matplotlib.pyplot as plt
import numpy as np

from eigenmetric import AdaptiveClassifier, AutoClassifier, Covariances

# %%
# Each of six subjects has different gains at the electrodes.
random = np.random.default_rng(0)
y, subjects = np.arange(600) % 3, np.arange(600) // 100
trials = random.normal(size=(600, 6, 100))
trials[np.arange(600), y] *= 1.2
X = Covariances().fit_transform(trials * np.exp(0.15 * random.normal(size=(6, 6, 1)))[subjects])

known, new = subjects < 5, np.flatnonzero(subjects == 5)
plain = AutoClassifier().fit(X[known], y[known], groups=subjects[known])
adaptive = AdaptiveClassifier().fit(X[known], y[known], groups=subjects[known])

# %%
# Adapt to the new subject's first trials, and score on the last 60. ``balanced=True`` declares that
# the batch holds the classes in about equal numbers.
sizes, test = [12, 18, 24, 39], new[40:]
scores = [adaptive.adapt(X[new[:size]], balanced=True).score(X[test], y[test]) for size in sizes]

plt.plot(sizes, scores, "o-", label="Adapted")
plt.axhline(plain.score(X[test], y[test]), color="grey", label="Not adapted")
plt.gca().set(xlabel="Trials in the batch, without labels", ylabel="Accuracy", ylim=(0, 1.05))
plt.legend()
plt.show()
