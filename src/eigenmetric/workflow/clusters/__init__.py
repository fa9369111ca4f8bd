"""Batch schedulers: submitting a job, asking after it, and waiting for those of a run that died."""
