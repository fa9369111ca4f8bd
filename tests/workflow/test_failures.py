"""After a job fails, the same command finishes the run with the same results."""

import re

import pytest
from checkout import Checkout, finish

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    return checkout


def test_a_failing_method_loses_nothing_else_and_batches_change_nothing(checkout):
    whole = checkout.results_from_nothing()
    checkout.configure("experiments.moves.methods.log-euclidean.batches", 2)
    failed = checkout.run("snakemake", env={"BREAK": "1"})
    assert failed.status != 0
    assert "learn moves powered: ZeroDivisionError: the learner broke" in failed.text
    assert {"evaluate moves log-euclidean.1", "evaluate moves log-euclidean.2"} <= failed.done
    done = checkout.succeed("snakemake", "--cores", "1").done
    assert done == {"learn moves powered", "evaluate moves powered", "summarise", "report"}
    assert checkout.results("snakemake") == whole


def test_the_workflow_runs_as_a_module_and_names_a_gap(checkout):
    checkout.configure("run", ["tiles", "adhd"])
    checkout.write(
        "outer/Snakefile",
        "import yaml\n"
        "module eigenmetric:\n"
        '    snakefile: "../Snakefile"\n'
        '    config: yaml.safe_load(open("tiny.yaml")) | {"out": "inner"}\n'
        "use rule * from eigenmetric as eigenmetric_*\n"
        "rule copy:\n"
        '    input: "inner/report.html"\n'
        '    output: "copy.html"\n'
        '    shell: "cp {input} {output}"\n',
    )
    outcome = finish(checkout.python("-m", "snakemake", "copy.html", "-s", "outer/Snakefile", "--cores", "2"))
    assert outcome.status == 0, outcome.text
    assert "adhd200" in outcome.text
    assert "adhd200" in (checkout.folder / "copy.html").read_text("utf-8")


def test_a_users_method_that_fails_is_named_once_and_loses_nothing_else(checkout):
    checkout.configure("experiments.moves.methods.powered", False)
    checkout.add_estimator("moves")
    page, scores = (checkout.folder / "command" / name for name in ("report.html", "scores.csv"))
    failed = checkout.run("command", env={"BREAK": "1"})
    assert failed.status != 0 and "Traceback" not in failed.text
    (cause,) = re.findall(
        r"evaluate moves mine: (Shrink\.fit.*it broke.*learner\.py, line 16.*)", failed.text
    )
    assert failed.text.count("it broke") == 1
    assert cause in page.read_text("utf-8") and "log-euclidean" in scores.read_text()

    assert checkout.succeed("command").done == {"evaluate moves mine", "summarise", "report"}
    whole = scores.read_text(), page.read_bytes()
    (checkout.folder / "mine/learner.py").unlink()
    missing = checkout.run("command")
    assert missing.status != 0 and missing.text.count("mine/learner.py") == 1
    assert (scores.read_text(), page.read_bytes()) == whole and ",mine," in whole[0]


def test_earlier_tables_and_report_are_kept_until_the_new_ones_are_whole(checkout):
    checkout.configure("experiments.moves.methods.powered", False)
    checkout.succeed("command")
    out = checkout.folder / "command"
    names = [
        "scores.csv",
        "provenance.json",
        "moves/predictions.csv",
        "report.html",
        "moves/tables/scores.tex",
    ]
    before = [(out / name).read_bytes() for name in names]

    checkout.configure("seed", 1)
    whole = "        yield create\n"
    full = f"""{whole}        if "scores.csv" in [one.name for one in partials] and "FULL" in os.environ:
            raise OSError(28, "No space left on device")
"""
    checkout.edit("src/eigenmetric/storage/atomic.py", whole, full)
    failed = checkout.run("command", env={"FULL": "1"})
    assert "summarise: No space left on device" in failed.text and "Traceback" not in failed.text
    assert [(out / name).read_bytes() for name in names] == before

    checkout.edit("src/eigenmetric/report/templates/page.html", "</body>", "{{ undefined_name }}</body>")
    assert checkout.run("command").done == {"summarise"}
    (aside,) = out.glob("set-aside/*")
    assert [(aside / name).read_bytes() for name in names] == before and not (out / "report.html").exists()


def test_a_failing_point_of_a_sweep_loses_no_other(checkout):
    checkout.configure("experiments.moves.methods.powered", False)
    checkout.add_estimator("moves")
    checkout.configure("experiments.moves.methods.mine.sweep", {"share": ["half", 0.2]})
    assert checkout.run("command").status != 0
    scores, page = (
        (checkout.folder / "command" / n).read_text("utf-8") for n in ("scores.csv", "report.html")
    )
    assert ",mine,default," in scores and ",mine,share=0.2," in scores and "half" not in scores
    assert "mine (share=half)" in page and "sweep-mine.svg" in page
