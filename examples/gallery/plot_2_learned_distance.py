"""
What a learned distance does
============================

We describe each handwritten digit by the covariance of a few features of its pixels. Under the usual
distance, the digits mix. ``AutoMetric`` learns a distance under which each digit lies near its own kind.
We chose this data because learning helps on it. On other data it may not.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from eigenmetric import KNN, AutoMetric, TangentSpace


def covariance(picture):
    """Of each pixel's place, darkness, slopes and curvatures."""
    slopes = np.gradient(picture)
    curvatures = [np.gradient(slope, axis=axis) for axis, slope in enumerate(slopes)]
    features = [*np.indices(picture.shape), picture / 16, *np.abs([*slopes, *curvatures]) / 16]
    return np.cov(np.reshape(features, (7, -1)))


digits = load_digits(n_class=5)
X, y = np.array([covariance(picture) for picture in digits.images]), digits.target
train = np.arange(len(y)) < 500

# %%
# Learn on the first 500 digits. Then score the others, and draw them on their two principal axes.
metric = AutoMetric().fit(X[train], y[train])
print(metric.chosen_)

figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
for panel, title, matrices in zip(
    panels, ["Usual distance", "Learned distance"], [X, metric.transform(X)], strict=True
):
    accuracy = KNN().fit(matrices[train], y[train]).score(matrices[~train], y[~train])
    points = PCA(2).fit_transform(TangentSpace("log-euclidean").fit_transform(matrices[~train]))
    dots = panel.scatter(*points.T, c=y[~train], s=12, cmap="tab10", vmin=0, vmax=10)
    panel.set(title=f"{title}\nNearest-neighbour accuracy: {accuracy:.0%}", xticks=[], yticks=[])
figure.legend(*dots.legend_elements(), title="Digit", loc="outside right center")
plt.show()
