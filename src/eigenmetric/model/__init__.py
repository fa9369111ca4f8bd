"""The model of a run: building it from the name of a method, storing it, and predicting with it."""
