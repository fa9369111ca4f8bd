"""The design of a study, the scores of its predictions, and their statistics."""
