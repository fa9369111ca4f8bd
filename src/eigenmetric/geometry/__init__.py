"""Spectra, distances and Cayley-Klein forms: arrays in, arrays out."""
