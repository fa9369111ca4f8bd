"""
From signals to a label
=======================

Each trial has eight channels. We turn it into a covariance matrix, and train a classifier on those.
The test trials come from subjects that the model has never seen.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import ConfusionMatrixDisplay

from eigenmetric import AutoClassifier, Covariances

# %%
# Make 300 trials of ten subjects. In each of three gestures, another muscle is a little more active.
random = np.random.default_rng(0)
gestures, subjects = np.arange(300) % 3, np.arange(300) // 30
muscles = random.normal(size=(300, 8, 100))
muscles[np.arange(300), gestures] *= 1.2
trials = (np.eye(8) + 0.3 * random.normal(size=(8, 8))) @ muscles  # Each electrode hears all muscles.
y = np.array(["fist", "open", "pinch"])[gestures]

# %%
# Train on seven subjects. With ``groups``, the model tunes itself by holding out whole subjects.
X, train = Covariances().fit_transform(trials), subjects < 7
model = AutoClassifier().fit(X[train], y[train], groups=subjects[train])
print(f"Accuracy on the other three subjects: {model.score(X[~train], y[~train]):.0%}")

ConfusionMatrixDisplay.from_estimator(model, X[~train], y[~train], cmap="Blues")
plt.show()
