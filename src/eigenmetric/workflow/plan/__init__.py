"""From a checked config to the list of jobs."""
