"""Time series of any modality: their channels and their cleaning."""
