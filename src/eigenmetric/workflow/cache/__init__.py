"""What decides whether a job must run again."""
