"""Intervals, permutation tests, and checks for confounds and leaks."""
