"""The choice of settings inside the training data, for every estimator that makes one."""
