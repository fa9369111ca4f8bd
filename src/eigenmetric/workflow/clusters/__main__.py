"""The commands that the profiles pbs, sge and lsf give to Snakemake's plugin cluster-generic.

A job writes down its own exit status, since many servers forget a job as soon as it has left the queue.
"""

import argparse
import json
import re
import shlex
import sys
import time
from pathlib import Path
from uuid import uuid4

from eigenmetric.errors import InputError
from eigenmetric.storage.atomic import write_text
from eigenmetric.workflow.clusters.schedulers import SCHEDULERS, Request, Scheduler, call

_PROPERTIES = "# properties = "


def submit(scheduler: Scheduler, jobscript: Path, folder: Path) -> str:
    """The new job's id."""
    line = next(line for line in jobscript.read_text("utf-8").split("\n") if line.startswith(_PROPERTIES))
    properties = json.loads(line.removeprefix(_PROPERTIES))
    script = folder / f"{properties.get('rule') or properties['groupid']}-{uuid4().hex[:12]}.sh"
    work, ending = (shlex.quote(str(path)) for path in (jobscript, script.with_suffix(".exit")))
    write_text(script, f'#!/bin/sh\nsh {work}\nstatus=$?\necho "$status" > {ending}\nexit "$status"\n')
    resources = properties["resources"] | {"seconds": 60 * properties["resources"].get("runtime", 0)}
    request = Request(script, script.with_suffix(".log"), properties["threads"], resources)
    assert scheduler.submission
    done = call(scheduler.submission(request))
    if not (found := re.search(scheduler.job_id, done.stdout, re.MULTILINE)):
        raise InputError(f"The scheduler took no job: {(done.stderr + done.stdout).strip()}")
    write_text(folder / f"{found[1]}.job", script.name)
    return found[1]


def status(scheduler: Scheduler, job: str, folder: Path, latency: float) -> str:
    """In the plugin's words. While the server gives no answer, a job counts as running."""
    script = folder / (folder / f"{job}.job").read_text()
    ending, missed = script.with_suffix(".exit"), script.with_suffix(".missed")
    if ending.exists() and (code := ending.read_text().strip()):
        return "success" if code == "0" else "failed"
    match scheduler.standing(job):
        case "stuck":
            print(f"The job {job} cannot start:\n{call([*scheduler.query, job]).stdout}", file=sys.stderr)
            call([scheduler.cancel, job])
            return "failed"
        case "gone":
            # It was killed, or else a shared file system does not show its exit status yet.
            if not missed.exists():
                write_text(missed, str(time.time()))
            return "failed" if time.time() - float(missed.read_text()) >= latency else "running"
        case "queued":
            missed.unlink(missing_ok=True)
        case "unknown":
            print(f"The scheduler gave no answer on the job {job}. It will be asked again.", file=sys.stderr)
    return "running"


def main() -> None:
    parser = argparse.ArgumentParser("python -m eigenmetric.workflow.clusters", description=__doc__)
    parser.add_argument("--folder", type=Path, required=True, help="for the jobs' scripts and logs")
    parser.add_argument("--latency", type=float, required=True, help="seconds until a new file is seen")
    parser.add_argument("verb", choices=["submit", "status"])
    parser.add_argument("scheduler", choices=[name for name, one in SCHEDULERS.items() if one.submission])
    parser.add_argument("job", help="Snakemake's script to submit, or the id to ask after")
    given = parser.parse_args()
    scheduler = SCHEDULERS[given.scheduler]
    try:
        if given.verb == "submit":
            print(submit(scheduler, Path(given.job), given.folder))
        else:
            print(status(scheduler, given.job, given.folder, given.latency))
    except InputError as error:
        sys.exit(f"eigenmetric: {error}")


if __name__ == "__main__":
    main()
