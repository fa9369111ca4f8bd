"""
The powers that α-CML learns
============================

α-CML raises each eigenvalue of a matrix to a power. Here the two largest eigenvalues are noise, and only
the two smallest tell the class. So the best powers are 0 for the first two, and large for the last two.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline

from eigenmetric import KNN, AlphaCML

random, y = np.random.default_rng(0), np.arange(200) % 2
noise = random.uniform([6, 1], [12, 5], size=(200, 2))
signal = np.array([[-1.0, -2.0], [-1.2, -2.2]])[y] + 0.03 * random.normal(size=(200, 2))
X = np.exp(np.hstack([noise, signal]))[:, None, :] * np.eye(4)

model = make_pipeline(AlphaCML(), KNN()).fit(X[:60], y[:60])
print(f"Without learning: {KNN().fit(X[:60], y[:60]).score(X[60:], y[60:]):.0%}")
print(f"With α-CML: {model.score(X[60:], y[60:]):.0%}")

plt.bar(["Largest", "Second", "Third", "Smallest"], model[0].alpha_)
plt.axhline(1, color="grey", label="No change")
plt.gca().set(xlabel="Eigenvalue", ylabel="Learned power")
plt.legend()
plt.show()
