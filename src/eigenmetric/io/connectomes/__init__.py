"""Connectivity matrices, as other programs save them."""
