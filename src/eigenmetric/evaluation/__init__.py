"""Splits, scores, statistics and the verdict on each published claim."""
