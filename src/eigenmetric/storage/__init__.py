"""Versioned files without pickle, written atomically."""
