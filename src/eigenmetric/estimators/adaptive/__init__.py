"""A classifier that learns a new subject from a batch of that subject's samples."""
