"""What the matrices of a study reveal that its table does not say."""
