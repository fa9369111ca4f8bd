"""Steps that prepare matrices for a learner or a classifier."""
