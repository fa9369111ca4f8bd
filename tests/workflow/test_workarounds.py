"""Each test shows an error or a gap of Snakemake. Once one fails, its workaround can go."""

import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.slow


def snakemake(folder, snakefile, *arguments):
    (folder / "Snakefile").write_text(snakefile)
    words = [sys.executable, "-m", "snakemake", "--cores", "1", *arguments]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def test_purpose_is_needed_since_a_module_has_no_handler_for_the_start(tmp_path):
    (tmp_path / "inner.smk").write_text(
        'onstart:\n    print("STARTED")\nrule a:\n    shell: "echo RAN >&2"\n'
    )
    said = snakemake(tmp_path, 'module m:\n    snakefile: "inner.smk"\nuse rule * from m\n', "a")
    assert "RAN" in said and "STARTED" not in said


def test_can_be_input_is_needed_since_braces_cannot_be_escaped(tmp_path):
    (tmp_path / "a{b}").touch()
    for spelling in "a{b}", "a{{b}}":
        said = snakemake(tmp_path, f'rule a:\n    input: lambda _: "{spelling}"\n    shell: "true"\n', "-n")
        assert "Wildcards in input files" in said


def test_lift_rate_limit_is_needed_since_each_job_leaves_a_timer(tmp_path):
    snakefile = """
import threading
from eigenmetric.workflow.workarounds import lift_rate_limit
rule all:
    input: expand("{n}.txt", n=range(12))
rule make:
    output: "{n}.txt"
    shell: "touch {output}"
onstart:
    if config.get("lift"):
        lift_rate_limit(workflow)
onsuccess:
    print("TIMERS", sum(isinstance(thread, threading.Timer) for thread in threading.enumerate()) > 2)
"""
    assert "TIMERS True" in snakemake(tmp_path, snakefile)
    assert "TIMERS False" in snakemake(tmp_path, snakefile, "--forceall", "--config", "lift=1")


def test_the_root_snakefile_needs_its_rule_since_an_included_default_target_is_lost(tmp_path):
    (tmp_path / "inner.smk").write_text('rule a:\n    default_target: True\n    shell: "echo RAN >&2"\n')
    assert "RAN" not in snakemake(tmp_path, 'include: "inner.smk"\n')


def test_forces_jobs_is_needed_since_nothing_follows_past_an_ancient_file(tmp_path):
    snakefile = """
rule second:
    input: ancient("a")
    output: "b"
    shell: "touch b; echo FOLLOWED >&2"
rule first:
    output: "a"
    shell: "touch a"
"""
    assert "FOLLOWED" in snakemake(tmp_path, snakefile)
    assert "FOLLOWED" not in snakemake(tmp_path, snakefile, "--forcerun", "first")


def test_with_typed_values_is_needed_since_nested_values_arrive_as_text(tmp_path):
    assert "{'b': '2.0'}" in snakemake(tmp_path, 'print(config["key"])\n', "--config", "key={b: 2.0}")


def test_nameable_is_needed_since_an_output_with_braces_cannot_be_asked_for(tmp_path):
    rules = 'rule a:\n    input: lambda _: "p{x}/b"\nrule b:\n    output: "p{{x}}/b"\n    shell: "true"\n'
    assert "Wildcards in input files" in snakemake(tmp_path, rules, "-n")


def test_follow_submissions_is_needed_since_rerun_incomplete_forgets_the_queue():
    import_module("snakemake.api")
    dag = SimpleNamespace(workflow=SimpleNamespace(dag_settings=SimpleNamespace(force_incomplete=True)))
    dag.workflow.persistence = SimpleNamespace(external_jobids=lambda job: ["7"])
    assert import_module("snakemake.dag").DAG.incomplete_external_jobid(dag, None) is None


def test_follow_errors_is_needed_since_the_message_on_a_group_is_dropped(tmp_path):
    rule = 'rule a:\n    output: "a"\n    {}\n    shell: "touch a"\n'
    refusing = ["--jobs=1", "--executor=cluster-generic", "--cluster-generic-submit-cmd=false"]
    assert "Error submitting" in snakemake(tmp_path, rule.format("threads: 1"), *refusing)
    said = snakemake(tmp_path, rule.format('group: "g"'), *refusing)
    assert "Error in group" in said and "Error submitting" not in said
