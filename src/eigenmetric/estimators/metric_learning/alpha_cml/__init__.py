"""α-CML: the triplets, the solver of Algorithm 1, and the estimator."""
