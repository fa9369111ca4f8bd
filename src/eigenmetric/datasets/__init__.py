"""Where each data set comes from, and the readers of raw files."""
