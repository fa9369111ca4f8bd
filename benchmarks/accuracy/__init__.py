"""Accuracy of covariance classifiers on real data sets."""
