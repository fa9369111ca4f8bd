"""``AutoMetric``: its candidates, their validation, and the estimator."""
