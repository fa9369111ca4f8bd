"""One part of the report a file: measurements in, blocks out."""
