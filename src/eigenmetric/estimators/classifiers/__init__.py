"""Classifiers that follow a learned or a fixed metric."""
