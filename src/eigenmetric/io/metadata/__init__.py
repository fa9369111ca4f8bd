"""Sample sheets, and the columns of a study's table."""
