"""BIDS folders and sidecars."""
