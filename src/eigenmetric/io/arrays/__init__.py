"""NumPy and MATLAB files that hold many samples."""
