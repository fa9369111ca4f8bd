"""From raw samples to SPD matrices or vectors."""
