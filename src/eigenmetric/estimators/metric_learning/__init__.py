"""Metric learners, one method a file, and what they share."""
