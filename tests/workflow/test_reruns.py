"""Each kind of change reruns what it affects and nothing else, through the command and through Snakemake."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from by_hand import commands_in
from checkout import CONFIG, Checkout
from tiny_copies import picture

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]

FRONTS = ("command", "snakemake")
SUMMARY = {"summarise", "report"}
POWERED = {"learn moves powered", "evaluate moves powered"}
TILES = {"represent brodatz small", "split tiles small", "evaluate tiles log-euclidean"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    checkout = Checkout.create(tmp_path_factory.mktemp("finished") / "a checkout's folder")
    assert len(checkout.succeed("command").done) == 12
    # The two must agree on every key, so one can take over what the other made.
    shutil.copytree(checkout.folder / "command", checkout.folder / "snakemake")
    assert checkout.succeed("snakemake").done == set()
    return checkout


@pytest.fixture
def checkout(finished, tmp_path):
    return finished.copy(tmp_path / "é copy")


def reruns(checkout, expected):
    for front in FRONTS:
        assert checkout.succeed(front).done == expected


def reruns_to_new_results(checkout, expected):
    before = [path.read_text() for path in checkout.folder.glob("command/**/*.csv")]
    assert checkout.succeed("command").done == expected | SUMMARY
    # The page is the slowest job, and other tests have Snakemake make it.
    assert checkout.succeed("snakemake", "--until", "summarise").done == expected | {"summarise"}
    fresh = checkout.results_from_nothing()
    assert checkout.results("command") == checkout.results("snakemake") == fresh
    assert set(fresh) - set(before), "the change had no effect, so a stale result would pass"


def reversed_keys(value):
    return (
        {key: reversed_keys(value[key]) for key in sorted(value)[::-1]} if isinstance(value, dict) else value
    )


def swap_last_functions(checkout, name):
    *head, first, second = (checkout.folder / name).read_text("utf-8").split("\n\n\ndef ")
    checkout.write(name, "\n\n\ndef ".join([*head, second, first]))


def test_changes_without_effect_rerun_nothing(checkout, finished):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *words], cwd=checkout.folder, check=True, capture_output=True)

    git("init")
    git("add", "src/eigenmetric/estimators/exponent.py", "data")
    git("commit", "-m", "here")
    git("checkout", "-b", "away")
    git("rm", "-r", "data", "src/eigenmetric/estimators/exponent.py")
    git("commit", "-m", "away")
    git("checkout", "-")
    checkout.write("tiny.yaml", yaml.safe_dump(reversed_keys(CONFIG), sort_keys=False))
    checkout.edit("src/eigenmetric/estimators/powered.py", "A method", "Some method")
    checkout.edit("src/eigenmetric/estimators/exponent.py", "EXPONENT", "# A comment.\n\nEXPONENT")
    swap_last_functions(checkout, "src/eigenmetric/geometry/euclidean.py")
    checkout.configure("methods.alpha-cml.penalty", 1)
    # Backwards, so that inputs end up newer than what was made from them.
    for path in sorted(checkout.folder.rglob("*"), key=os.path.getmtime, reverse=True):
        path.touch()
    reruns(checkout, set())
    assert checkout.results("command") == finished.results_from_nothing()


def test_a_setting_of_a_method_after_snakemake_lost_its_records(checkout):
    for folder in (".snakemake", "command/.snakemake"):
        shutil.rmtree(checkout.folder / folder)
    checkout.configure("methods.powered.floor", -0.9)
    why = checkout.succeed("command", "-n").waiting
    assert why.keys() == POWERED | SUMMARY
    assert re.search(r"floor.* 0\.5 .* -0\.9", why["learn moves powered"])
    assert "learn moves powered" in why["evaluate moves powered"]
    reruns_to_new_results(checkout, POWERED)
    assert len(list(checkout.folder.glob("command/moves/models/*"))) == 1


def test_a_module_that_a_method_imports(checkout):
    checkout.write("src/eigenmetric/estimators/exponent.py", "EXPONENT = 30\n")
    assert "estimators/exponent.py" in checkout.succeed("snakemake", "-n").waiting["learn moves powered"]
    reruns_to_new_results(checkout, POWERED)


def test_a_setting_of_a_classifier(checkout):
    checkout.configure("classifiers.knn3.n_neighbors", 9)
    reruns_to_new_results(checkout, {"evaluate moves powered"})


def test_a_feature_setting(checkout):
    checkout.configure("representations.brodatz.small.representation", "correlation")
    reruns_to_new_results(checkout, TILES)


def test_a_raw_file_under_its_old_date(checkout):
    path = checkout.folder / "data/brodatz/D1.gif"
    reruns(checkout, set())
    status = path.stat()
    path.write_bytes(picture(99, "GIF"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    reruns_to_new_results(checkout, TILES | {"read brodatz"})


def test_the_template_of_the_report(checkout, finished):
    checkout.edit("src/eigenmetric/report/templates/page.html", "</body>", "<p>A new line.</p></body>")
    reruns(checkout, {"report"})
    for front in FRONTS:
        assert "A new line." in (checkout.folder / front / "report.html").read_text("utf-8")
        assert checkout.results(front) == finished.results(front)


def test_one_more_method_and_one_more_experiment(checkout):
    checkout.add_method("another")
    checkout.configure("experiments.tiles.methods.another", {"classifiers": ["knn1"]})
    checkout.configure("experiments.again", CONFIG["experiments"]["tiles"] | {"protocol": {"kind": "random"}})
    checkout.configure("run", ["moves", "tiles", "again"])
    own = {
        "learn tiles another",
        "evaluate tiles another",
        "split again small",
        "evaluate again log-euclidean",
    }
    reruns_to_new_results(checkout, own)


def test_another_version_of_a_library_or_of_one_behind_it(checkout):
    checkout.write("site/scikit_learn-99.dist-info/METADATA", "Name: scikit-learn\nVersion: 99\n")
    assert re.search("scikit-learn .* 99", checkout.succeed("command", "-n").waiting["learn moves powered"])
    shutil.rmtree(checkout.folder / "site")
    # No module of ours imports joblib. scikit-learn does.
    checkout.write("site/joblib-99.dist-info/METADATA", "Name: joblib\nVersion: 99\n")
    assert checkout.succeed("snakemake", "--until", "evaluate").done >= POWERED
    assert checkout.succeed("snakemake", "-n").waiting.keys() == SUMMARY


def test_a_users_file_and_a_file_that_it_imports(checkout):
    checkout.add_estimator("moves")
    reruns_to_new_results(checkout, {"evaluate moves mine"})
    checkout.edit("mine/learner.py", "(1 - self.share) * X", "(1 - self.share) * X / 1e3")
    assert "learner.py" in checkout.succeed("command", "-n").waiting["evaluate moves mine"]
    assert checkout.succeed("command").done == {"evaluate moves mine"} | SUMMARY
    checkout.write("mine/helper.py", "SHARE = 0.0\n")
    assert checkout.succeed("command").done == {"evaluate moves mine"} | SUMMARY


def test_one_more_seed_and_one_more_point_of_a_sweep(checkout):
    checkout.configure("run", ["moves"])
    checkout.configure("seed", [0, 5])
    checkout.configure("experiments.moves.methods.log-euclidean.sweep", {"knn1__n_neighbors": [2]})
    jobs = {label.partition(" moves ")[2] for label in checkout.succeed("command").done - SUMMARY}
    assert len(jobs) == 5 and all("seed5" in job or "n_neighbors-2" in job for job in jobs)


def test_asking_snakemake_for_the_scores_alone_does_not_give_stale_ones(checkout):
    checkout.configure("classifiers.knn3.n_neighbors", 9)
    checkout.succeed("snakemake", "--until", "summarise")
    checkout.configure("classifiers.knn3.n_neighbors", 7)
    assert checkout.succeed("snakemake", "snakemake/scores.csv").done == {
        "evaluate moves powered",
        "summarise",
    }


def test_a_forced_job_takes_the_later_ones_with_it_now_or_in_the_next_run(checkout):
    evaluation = {"evaluate moves powered"}
    assert checkout.succeed("command", "--forcerun", "learn").done == POWERED | SUMMARY
    assert checkout.succeed("command", "--forcerun", "learn", "--until", "learn").done == POWERED - evaluation
    assert checkout.succeed("command", "--until", "evaluate").done == evaluation


def test_what_a_users_file_opens_and_imports_by_name(checkout):
    checkout.add_estimator("moves")
    checkout.write("lib/far.py", "FACTOR = 1\n")
    checkout.write("mine/share.txt", "0.1")
    unforeseen = """import importlib, sys
sys.path.insert(0, os.path.dirname(__file__) + "/../lib")
SHARE = importlib.import_module("far").FACTOR * float(np.loadtxt(os.path.dirname(__file__) + "/share.txt"))
importlib.import_module("eigenmetric.estimators.unforeseen")
"""
    checkout.write("src/eigenmetric/estimators/unforeseen.py", "VALUE = 1\n")
    checkout.edit("mine/learner.py", "from helper import SHARE", unforeseen)
    assert checkout.succeed("command").done == {"evaluate moves mine"} | SUMMARY
    assert checkout.succeed("command").done == set()
    checkout.write("mine/share.txt", "0.99")
    assert checkout.succeed("command").done == {"evaluate moves mine"} | SUMMARY
    assert checkout.results("command") == checkout.results_from_nothing()
    for name in "lib/far.py", "src/eigenmetric/estimators/unforeseen.py":
        checkout.edit(name, "= 1", "= 0.5")
        planned = checkout.succeed("command", "-np")
        assert Path(name).name in planned.waiting["evaluate moves mine"]
        assert [stage for stage, _ in commands_in(planned.text)] == ["evaluate", "summarise", "report"]
        checkout.edit(name, "= 0.5", "= 1")
