"""Maps of the spectrum, learned under a soft-neighbour loss."""
