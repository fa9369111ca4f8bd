"""Two adjustments to Snakemake, made as its scheduler starts."""

import logging
import sys
from typing import Any


def adjust(scheduler: Any) -> None:
    _lift_idle_limit(scheduler)
    logging.getLogger("snakemake.logging").addFilter(_show_executor_errors)


def _lift_idle_limit(scheduler: Any) -> None:
    """Drop Snakemake's default limit of 100 job starts a second, which these jobs never near.

    Under any limit, each finished job leaves a timer that wakes the scheduler once a second for good. After
    some hundred jobs those take a whole core.
    """
    limit = getattr(scheduler, "job_rate_limiter", None)
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


def _show_executor_errors(record: logging.LogRecord) -> bool:
    """The profile's ``quiet: rules`` hides job errors, and with them why a cluster refused or ended a job."""
    if record.levelno >= logging.ERROR and (message := getattr(record, "rule_msg", None)):
        print(message, file=sys.stderr)
    return True
