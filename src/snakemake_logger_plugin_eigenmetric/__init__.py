"""Snakemake's log as ``eigenmetric run`` shows it. Snakemake finds a logger by this package's name.

The run itself says why a job failed. So this shows the progress, warnings, and what
an executor has to say, and leaves out Snakemake's account of each job. ``--verbose`` shows everything, and
the file in ``.snakemake/log`` always has it.
"""

import logging
import sys
import time
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from snakemake_logger_plugin_eigenmetric.progress import Display, Forecast

_COMMENTING = {"workflow", "job_scheduler", "logging", "persistence"}
"""Snakemake's modules that comment on each step of an ordinary run."""
_OF_EVERY_RUN = "Assuming unrestricted shared"
_OF_A_FAILED_JOB = {"RuleException", "CalledProcessError", "SpawnedJobError"}
_NO_WORK = {"all", "total"}
"""Among the counts of jobs: the rule that only asks for the others, and their sum."""


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = False
    has_filter = False
    has_formatter = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        self._running = False
        self._job_failed = False
        self._stream = sys.stdout if self.common_settings.stdout else sys.stderr
        self._display: Display | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if not (self.common_settings.verbose or self.common_settings.dryrun):
            self._follow(record)
        if text := self.format(record) if self.common_settings.verbose else self._news(record):
            with tqdm.external_write_mode(self._stream):
                print(text, file=self._stream, flush=True)

    def close(self) -> None:
        if self._display:
            self._display.close()
        super().close()

    def _follow(self, record: logging.LogRecord) -> None:
        fields, display = vars(record), self._display
        match fields.get("event"):
            case LogEvent.RUN_INFO:
                counts = {rule: count for rule, count in fields["stats"].items() if rule not in _NO_WORK}
                self._display = Display(Forecast(counts), self._stream) if counts else None
            case LogEvent.JOB_INFO if display and fields["rule_name"] not in _NO_WORK:
                display.forecast.start(fields["jobid"], fields["rule_name"], time.monotonic())
            case LogEvent.JOB_FINISHED if display:
                display.forecast.finish(fields["job_id"], time.monotonic())
                display.update()

    def _news(self, record: logging.LogRecord) -> str | None:
        match getattr(record, "event", None):
            case LogEvent.WORKFLOW_STARTED:
                self._running = True
                return None
            case LogEvent.JOB_ERROR | LogEvent.GROUP_ERROR:
                self._job_failed = True
                return getattr(record, "rule_msg", None)
            case LogEvent.ERROR:
                return self._error(record)
            case LogEvent.JOB_INFO | LogEvent.GROUP_INFO:
                return self.format(record) if self.common_settings.printshellcmds else None
            case LogEvent.SHELLCMD:
                return self.format(record)
            case None:
                expected = record.levelno == logging.INFO or self._job_failed
                routine = self._running and expected and _comments(record)
                routine = routine or (expected and str(record.msg).startswith(_OF_EVERY_RUN))
                return None if routine else self.format(record)
        return None

    def _error(self, record: logging.LogRecord) -> str | None:
        exception = getattr(record, "exception", "")
        if exception in _OF_A_FAILED_JOB or (self._job_failed and exception == "WorkflowError"):
            return None
        # A full disk needs no traceback.
        return self.format(record).strip().splitlines()[-1] if exception == "OSError" else self.format(record)


def _comments(record: logging.LogRecord) -> bool:
    path = Path(record.pathname)
    return (path.parent.name if path.stem == "__init__" else path.stem) in _COMMENTING
