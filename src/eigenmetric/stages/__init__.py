"""What a workflow rule calls: read files, call the library, write files."""
