"""From files to a study. Each modality has a folder, and all of them read tables through ``tables``."""
