"""``AutoClassifier`` and ``AutoRegressor``: several metrics and last steps, weighed on held-out samples."""
