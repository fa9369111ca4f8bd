"""The plain twin of the workflow: the commands that a dry run prints, in turn, with no cache and no books."""

import io
import os
import re
import shlex
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from eigenmetric.workflow import runner, stage_call, warm_client


def printed_commands(*arguments, cwd="."):
    """Those of a dry run of the package that this process has imported."""
    with chdir(cwd):
        return commands_in(_snakemake(["-np", *map(str, arguments)]))


def commands_in(printed):
    """By stage, in an order in which they can run."""
    commands = re.findall(rf"^(?:Shell command: )?(.* -m {runner.__name__} .*)$", printed, re.MULTILINE)
    return [(stage_call.parse(_arguments(command))[0].stage, command) for command in commands]


def run_here(commands, leave_out=("report",)):
    """In this process, which saves each job its imports."""
    for stage, command in commands:
        if stage not in leave_out:
            stage_call.parse(_arguments(command))[1]()


def _snakemake(words):
    """What it prints. It runs in this process, since its imports take five times as long as a dry run."""
    import snakemake.cli

    printed = io.StringIO()
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        patch.dict(os.environ),
        patch("sys.path", list(sys.path)),
    ):
        try:
            snakemake.cli.main(words)
        except SystemExit as ending:
            assert not ending.code, f"{ending.code}\n{printed.getvalue()}"
    return printed.getvalue()


def _arguments(command):
    words = shlex.split(command)
    return words[words.index(runner.__name__) + 1 :]


def main(words):
    assert not Path("from-nothing").exists()
    run_here(printed_commands("--configfile", "tiny.yaml", "--config", "out=from-nothing"))
    return 0


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent))
    status = warm_client.delegate("by_hand")
    sys.exit(main([]) if status is None else status)
