"""A run replaces only what a run wrote, and the files with fixed names all belong to one run."""

import json
import shutil
from contextvars import copy_context
from functools import partial
from pathlib import Path

import pytest

from eigenmetric.errors import InputError
from eigenmetric.storage.atomic import BEFORE_REPLACING, all_or_none
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.cache.fixed_files import FixedFiles

RELEASED = Path(__file__).parents[1] / "storage/released-run/results"
MODEL, TABLES = ["model.npz"], ["scores.csv", "study/predictions.csv"]
PAGE = ["study/tables/scores.tex", "report.html"]
STUDY = [MODEL, TABLES, PAGE]


class Killed(Exception):
    pass


def run(out, name, jobs, n_finished=None):
    """A run whose ``jobs`` each write ``name`` into some files. It dies after ``n_finished`` of them."""

    def fixed():
        return FixedFiles(out, Digests(out / ".state/none"), f"set-aside/{name}")

    def job(number):
        earlier = [f"{name}-job{one}" for one in range(number)]
        BEFORE_REPLACING.set(partial(fixed().make_way, f"{name}-job{number}", earlier))
        with all_or_none() as create:
            for file in jobs[number]:
                with create(out / file) as stream:
                    stream.write(name.encode())

    fixed().refuse_foreign(out / file for files in jobs for file in files if "tables/" not in file)
    fixed().set_aside_edited()
    for number in range(len(jobs))[:n_finished]:
        copy_context().run(job, number)
    if n_finished is None:
        fixed().drop_replaced()


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and ".state" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode("latin-1") for path in files}


def written(name, *jobs, within=""):
    return {f"{within}{file}": name for files in jobs for file in files}


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_run_that_replaces_all_of_an_earlier_one_leaves_no_copy(tmp_path):
    run(tmp_path, "old", STUDY)
    run(tmp_path, "new", STUDY)
    assert contents(tmp_path) == written("new", *STUDY)
    assert not (tmp_path / "set-aside").exists()


@pytest.mark.parametrize("name", [*MODEL, *TABLES, "report.html"])
def test_a_users_file_with_the_name_of_an_output_is_refused(tmp_path, name):
    put(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}.*--out"):
        run(tmp_path, "new", STUDY)
    assert contents(tmp_path) == {name: "mine"}


def test_so_is_a_link_and_a_name_that_earlier_runs_did_not_use(tmp_path):
    run(tmp_path, "old", [TABLES, PAGE])
    (tmp_path / "model.npz").symlink_to("on-another-disk.npz")
    with pytest.raises(InputError, match=r"model\.npz"):
        run(tmp_path, "new", STUDY)


def test_a_users_file_is_set_aside_if_an_export_needs_its_name_and_else_stays(tmp_path):
    others = ["study/tables/mine.csv", "tables/x.csv", "model.npz", "other/predictions.csv"]
    for name in "study/tables/scores.tex", *others:
        put(tmp_path / name)
    run(tmp_path, "new", [TABLES, PAGE])
    kept = written("mine", [*others, "set-aside/new/study/tables/scores.tex"])
    assert contents(tmp_path) == written("new", TABLES, PAGE) | kept


@pytest.mark.parametrize("name", [*MODEL, *TABLES, *PAGE])
def test_a_file_that_the_user_has_edited_is_kept_for_good(tmp_path, name):
    run(tmp_path, "old", STUDY)
    put(tmp_path / name)
    run(tmp_path, "new", STUDY)
    run(tmp_path, "newer", STUDY)
    assert contents(tmp_path) == written("newer", *STUDY) | {f"set-aside/new/{name}": "mine"}


def test_an_outdated_model_and_table_are_set_aside_for_good(tmp_path):
    run(tmp_path, "old", STUDY)
    run(tmp_path, "new", [TABLES, ["report.html"]])
    gone = written("old", MODEL, PAGE[:1], within="set-aside/new/")
    assert contents(tmp_path) == written("new", TABLES, ["report.html"]) | gone
    run(tmp_path, "newer", STUDY)
    assert contents(tmp_path) == written("newer", *STUDY) | gone


def test_another_study_in_the_same_folder_costs_neither_the_model_nor_the_report(tmp_path):
    other = [MODEL, ["scores.csv", "other/predictions.csv"], ["report.html"]]
    run(tmp_path, "old", STUDY)
    run(tmp_path, "new", other)
    assert contents(tmp_path) == written("new", *other) | written("old", *STUDY, within="set-aside/new/")


@pytest.mark.parametrize("n_finished", [1, 2])
def test_a_run_that_dies_halfway_mixes_nothing_and_keeps_the_earlier_run_whole(tmp_path, n_finished):
    run(tmp_path, "old", STUDY)
    for name in "first", "second":
        run(tmp_path, name, STUDY, n_finished)
        earlier = written("old", *STUDY, within="set-aside/first/")
        found = {file: text for file, text in contents(tmp_path).items() if "/second/" not in file}
        assert found == written(name, *STUDY[:n_finished]) | earlier
    run(tmp_path, "new", STUDY)
    assert contents(tmp_path) == written("new", *STUDY)


def test_a_file_that_is_edited_while_it_waits_aside_is_kept(tmp_path):
    run(tmp_path, "old", STUDY)
    run(tmp_path, "dying", STUDY, 1)
    put(tmp_path / "set-aside/dying/scores.csv")
    run(tmp_path, "new", STUDY)
    assert contents(tmp_path) == written("new", *STUDY) | {"set-aside/dying/scores.csv": "mine"}


@pytest.mark.parametrize("n_renames", range(14))
def test_a_kill_at_any_rename_mixes_no_runs_and_the_next_run_finishes(tmp_path, monkeypatch, n_renames):
    run(tmp_path, "old", STUDY)
    put(tmp_path / "scores.csv")
    left = iter(range(n_renames))

    def mortal(rename):
        def renaming(*paths):
            if next(left, None) is None:
                raise Killed
            return rename(*paths)

        return renaming

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", mortal(Path.replace))
        patch.setattr(shutil, "move", mortal(shutil.move))
        run(tmp_path, "killed", STUDY)
    in_place = {text for name, text in contents(tmp_path).items() if not name.startswith("set-aside/")}
    assert not {"old", "killed"} <= in_place
    run(tmp_path, "new", STUDY)
    assert written("new", *STUDY).items() <= contents(tmp_path).items()
    assert "mine" in contents(tmp_path).values()


@pytest.mark.parametrize("also_deleted", [[], ["provenance.json"], ["study/splits"]])
def test_the_results_in_a_folder_without_a_ledger_are_set_aside_whole(tmp_path, also_deleted):
    out = shutil.copytree(RELEASED, tmp_path / "out")
    for name in ".state", *also_deleted:
        shutil.move(out / name, tmp_path)
    put(out / "tables/mine.csv")
    before = contents(out)
    run(out, "new", STUDY)
    after = contents(out)
    assert {name: after.get(f"set-aside/new/{name}", after.get(name)) for name in before} == before
    assert after["tables/mine.csv"] == "mine"
    assert "study/timings.csv" not in after and "study/tables/answer.csv" not in after


def test_a_users_own_provenance_does_not_pass_for_that_of_a_run(tmp_path):
    put(tmp_path / "provenance.json", json.dumps({"versions": {"numpy": "2"}}))
    put(tmp_path / "scores.csv")
    with pytest.raises(InputError, match=r"scores\.csv"):
        run(tmp_path, "new", STUDY)
