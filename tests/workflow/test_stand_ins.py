"""The profiles pbs and lsf, against stand-ins for their schedulers."""

import json
import re
import time

import pytest
from checkout import Checkout, finish
from stand_ins import Server

from eigenmetric.errors import InputError
from eigenmetric.workflow.clusters.__main__ import status, submit
from eigenmetric.workflow.clusters.schedulers import SCHEDULERS, Request
from eigenmetric.workflow.clusters.submissions import Submissions

pytestmark = pytest.mark.slow
COMMANDS = {"pbs": ("qsub", "qstat"), "lsf": ("bsub", "bjobs")}
DOCUMENTED = {
    "pbs": (["pbs_options='-A lab -q other'"], "-A"),
    "lsf": (["lsf_project=lab", "lsf_queue=other"], "-P"),
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = Server(tmp_path / "server")
    monkeypatch.setenv("PATH", server.install()["PATH"])
    yield server
    for alive in server.folder.glob("*.alive"):
        server.kill(alive.stem)


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("It never happened.")


def submitted(name, folder, work, resources=(("mem_mb", 1500), ("runtime", 10))):
    properties = {"rule": "learn", "threads": 2, "resources": dict(resources)}
    (folder / "job.sh").write_text(f"#!/bin/sh\n# properties = {json.dumps(properties)}\n{work}\n")
    return submit(SCHEDULERS[name], folder / "job.sh", folder / "it's here")


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(("work", "expected"), [("true", "success"), ("exit 3", "failed")])
def test_a_job_that_has_left_the_queue_keeps_its_outcome(server, tmp_path, name, work, expected):
    job = submitted(name, tmp_path, work)
    until(lambda: not server.has(job))
    assert status(SCHEDULERS[name], job, tmp_path / "it's here", 0) == expected
    asked = {"pbs": "select=1:ncpus=2:mem=1500mb", "lsf": "span[hosts=1] rusage[mem=1500MB]"}[name]
    assert asked in [value for _, value in server.submissions()[0]["options"]]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_silent_server_fails_no_job_and_a_killed_job_fails(server, tmp_path, name):
    server.fail_once(COMMANDS[name][0])
    with pytest.raises(InputError, match=r"Connection refused|LSF is down"):
        submitted(name, tmp_path, "true")
    job, scheduler, folder = submitted(name, tmp_path, "sleep 600"), SCHEDULERS[name], tmp_path / "it's here"
    server.fail_once(COMMANDS[name][1])
    assert [status(scheduler, job, folder, 0) for _ in range(2)] == ["running", "running"]
    server.kill(job)
    assert [status(scheduler, job, folder, latency) for latency in (600, 0)] == ["running", "failed"]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_rule_without_resources_is_submitted_and_a_failed_run_cancels_it(server, tmp_path, name):
    job, submissions = submitted(name, tmp_path, "sleep 600", {}), Submissions(tmp_path, "")
    submissions.note(name, job)
    assert server.has(job)
    submissions.cancel_living()
    assert not server.has(job)


def test_jobs_that_cannot_be_asked_after_stop_the_next_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    submissions = Submissions(tmp_path, "")
    submissions.note("slurm", "7")
    with pytest.raises(InputError, match=r"squeue.*living"):
        submissions.await_earlier(print)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_run_outlives_a_silent_server_and_its_own_death_and_submits_nothing_twice(
    server, tmp_path, name, request
):
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    resources, account = DOCUMENTED[name]
    words = ["-m", "eigenmetric", "run", "tiny.yaml", "--out", "cluster", "--profile", name, "--"]
    words += ["--seconds-between-status-checks=1", "--until", "represent", "--resources", "side_by_side=0"]
    words += ["--default-resources", *resources]

    (server.folder / "hold").touch()
    dying = checkout.python(*words)
    until(lambda: list(checkout.folder.glob("cluster/.state/cluster/living/1*")))
    dying.kill()
    dying.wait()
    second = checkout.python(*words)
    request.addfinalizer(second.kill)
    assert any(SCHEDULERS[name].cancel in line for line in second.stdout)
    (server.folder / "hold").unlink()
    until(lambda: len(server.submissions()) == 2)
    server.fail_once(COMMANDS[name][1])
    outcome = finish(second)

    assert outcome.status == 0, outcome.text
    assert not (server.folder / f"down-{COMMANDS[name][1]}").exists()
    read, represent = server.submissions()
    assert str(checkout.folder / "site") in read["import path"]
    assert "read-" in read["command"] and "represent-" in represent["command"]
    assert (dict(read["options"])[account], dict(read["options"])["-q"]) == ("lab", "other")
    assert not list(checkout.folder.glob("cluster/.state/cluster/living/*"))


def test_a_job_that_fails_costs_its_group_nothing_and_is_tried_again_alone(server, tmp_path):
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    words = ["-m", "eigenmetric", "run", "tiny.yaml", "--out", "cluster", "--profile", "pbs", "--"]
    words += ["--seconds-between-status-checks=1"]
    outcome = finish(checkout.python(*words, env={"BREAK": "1"}))
    assert outcome.status == 1 and "the learner broke" in outcome.text
    logs = "".join(path.read_text() for path in checkout.folder.glob("cluster/.state/cluster/*.log"))
    assert (logs.count("Done: evaluate moves log-euclidean"), logs.count("Failed: learn moves")) == (1, 3)
    asked = [re.search(r"mem=(\d+)", str(one["options"]))[1] for one in server.submissions()]
    assert len(asked) == 4 and int(asked[3]) == pytest.approx(2 * int(asked[2]), abs=2)
    assert set(finish(checkout.python(*words, "-n")).waiting) >= {"learn moves powered"}
    assert "evaluate moves log-euclidean" not in finish(checkout.python(*words, "-n")).waiting


def test_a_refused_submission_is_named_as_such_and_asks_for_no_more_the_next_time(server, tmp_path):
    checkout = Checkout.create(tmp_path / "checkout")
    asked = server.folder / "asked"
    (server.folder / "qsub").write_text(
        f'#!/bin/sh\necho "$@" >> "{asked}"\necho "Unknown queue" >&2\nexit 170\n'
    )
    checkout.configure("run", ["moves"])
    outcome = finish(checkout.python("-m", "eigenmetric", "run", "tiny.yaml", "--profile", "pbs"))
    assert outcome.status == 1 and "Unknown queue" in outcome.text and "exit code" in outcome.text
    assert ": not accepted by the scheduler" in outcome.text and "killed" not in outcome.text
    memory = re.findall(r"mem=(\d+)", asked.read_text())
    assert len(memory) == 3 and len(set(memory)) == 1


def test_grid_engine_is_asked_for_the_memory_of_one_slot(tmp_path):
    def asked(**resources):
        return SCHEDULERS["sge"].submission(Request(tmp_path, tmp_path, 4, {"mem_mb": 8000} | resources))

    assert "mem_free=2000M" in asked(sge_pe="smp") and "mem_free=8000M" in asked()
