"""The workflow as a user of Snakemake meets it."""

import re
import subprocess
import zipfile
from fnmatch import fnmatch

import pytest
import yaml
from by_hand import commands_in
from checkout import ROOT, Checkout, finish

from eigenmetric.workflow.cache.fixed_files import FIXED_NAMES
from eigenmetric.workflow.cache.state import State

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    checkout = Checkout.create(tmp_path_factory.mktemp("finished") / "a user's folder")
    checkout.configure("run", ["moves"])
    checkout.configure("experiments.moves.methods.powered", False)
    checkout.succeed("snakemake")
    return checkout


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("flag", ["-l", "--dag", "--lint", "-n", "--summary"])
def test_looking_takes_no_lock_and_changes_nothing(finished, flag):
    out, holder = finished.folder / "snakemake", State(finished.folder / "snakemake")
    holder.lock()
    before = snapshot(out)
    try:
        finished.succeed("snakemake", flag, "--config", "out=snakemake", "seed=9")
    finally:
        holder.unlock()
    assert snapshot(out) == before


def test_a_printed_command_shows_its_files_and_settings_and_runs_alone(finished):
    commands = commands_in(finished.succeed("snakemake", "-np", "--config", "out=pasted").text)
    text = dict(commands)
    assert "data/msr_action3d" in text["read"] and '"ridge":0.1' in text["represent"]
    assert not (finished.folder / "pasted").exists()
    for _, command in commands:
        subprocess.run(["bash", "-c", command], cwd=finished.folder, check=True)
    assert finished.results("pasted") == finished.results("snakemake")
    assert (finished.folder / "pasted/report.html").exists()


def test_a_command_that_the_launcher_prints_runs_from_any_folder(finished, tmp_path):
    printed = finished.succeed("command", "-np").text
    (command,) = re.findall(r"^Shell command: (.* read --key .*)$", printed, re.MULTILINE)
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True)
    assert len(list(finished.folder.glob("command/datasets/msr_action3d/samples/study.*"))) == 1


def test_the_summary_after_a_run_finds_nothing_changed(finished):
    rows = [line.split("\t") for line in finished.succeed("snakemake", "--summary").text.splitlines()]
    status = {row[0]: tuple(row[-2:]) for row in rows if row[0].startswith("snakemake/")}
    assert "snakemake/report.html" in status and set(status.values()) == {("ok", "no update")}


@pytest.mark.parametrize(
    ("flags", "stages"),
    [
        ([], []),
        (["--forcerun", "evaluate"], ["evaluate", "summarise", "report"]),
        (["--force", "report.html"], ["report"]),
        (["--forceall"], ["read", "represent", "split", "evaluate", "summarise", "report"]),
    ],
)
def test_a_dry_run_lists_the_forced_jobs(finished, flags, stages):
    words = ["run", "tiny.yaml", "--out", "snakemake", "--", "-n", *flags]
    outcome = finish(finished.python("-m", "eigenmetric", *words))
    assert outcome.status == 0 and [label.split()[0] for label in outcome.waiting] == stages


def test_nested_values_of_config_mean_what_they_do_in_a_file(finished):
    methods = '{"alpha-cml": {"penalty": 2.0}}'
    experiments = "{moves: {methods: {alpha-cml: {classifiers: [knn1]}, log-euclidean: false}}}"
    words = ["--config", f"methods={methods}", f"experiments={experiments}", 'titles={moves: "2.0"}']
    commands = commands_in(finished.succeed("snakemake", "-np", *words).text)
    assert [stage for stage, _ in commands].count("evaluate") == 1
    assert '"penalty":2.0' in dict(commands)["learn"] and '"moves":"2.0"' in dict(commands)["summarise"]


def test_one_result_can_be_asked_for_without_its_key(finished):
    link = finished.folder / "one/moves/splits/small.latest.npz"
    for seed, stages in (0, {"read", "represent", "split"}), (1, {"split"}):
        words = ["one/moves/splits/small.latest.npz", "--config", "out=one", f"seed={seed}"]
        assert {label.split()[0] for label in finished.succeed("snakemake", *words).done} == stages
        assert set(link.parent.iterdir()) == {link, link.resolve()} and not link.resolve().is_symlink()
    mistyped = finished.run("snakemake", "one/moves/splits/smal.latest.npz", "--config", "out=one")
    assert mistyped.status != 0 and "'moves/splits/small'" in mistyped.text


@pytest.mark.parametrize("front", ["command", "snakemake"])
def test_a_users_files_in_the_folder_are_refused_before_any_job(tmp_path, front):
    checkout = Checkout.create(tmp_path)
    names = ["scores.csv", "report.html", "moves/predictions.csv"]
    for name in names:
        checkout.write(f"{front}/{name}", "mine")
    refused = checkout.run(front)
    assert refused.status != 0 and not refused.done and "Traceback" not in refused.text
    assert all(name in refused.text and (tmp_path / front / name).read_text() == "mine" for name in names)


def test_snakemakes_own_report_holds_ours(finished):
    finished.succeed("snakemake", "--report", "all.zip")
    with zipfile.ZipFile(finished.folder / "all.zip") as archive:
        names = [name.rpartition("/")[2] for name in archive.namelist()]
    assert names.count("report.html") == 2 and "scores.csv" in names


def test_the_launcher_puts_that_report_in_the_output_folder(finished, tmp_path):
    checkout = finished.copy(tmp_path / "copy")
    words = ["run", "tiny.yaml", "--out", "snakemake", "--", "--report", "all.html"]
    assert finish(checkout.python("-m", "eigenmetric", *words)).status == 0
    assert (checkout.folder / "snakemake/all.html").exists()


def test_every_file_without_a_key_is_known_to_the_check_for_overlap(finished):
    out = finished.folder / "snakemake"
    names = [path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()]
    unkeyed = [name for name in names if not re.search(r"^\.(state|snakemake)/|\.[0-9a-f]{16}\.", name)]
    assert "scores.csv" in unkeyed
    assert [name for name in unkeyed if not any(fnmatch(name, pattern) for pattern in FIXED_NAMES)] == []


def test_the_repository_meets_the_rules_of_the_workflow_catalogue(finished):
    usage = yaml.safe_load((ROOT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"] and usage["report"]
    channels = yaml.safe_load((ROOT / "envs/eigenmetric.yaml").read_text())["channels"]
    assert channels == ["conda-forge", "nodefaults"]
    assert (ROOT / "config/README.md").exists()
    assert all(word in (ROOT / "README.md").read_text("utf-8").lower() for word in ("snakemake", "workflow"))
    assert finish(finished.python("-m", "snakemake", "-s", "workflow/Snakefile", "--lint")).status == 0
