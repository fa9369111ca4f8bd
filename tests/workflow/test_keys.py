"""A change to a reader changes the keys of just the jobs that read through it."""

import pytest

from eigenmetric.datasets.catalog import DATASETS
from eigenmetric.workflow.cache.code import CodeFinder
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.config.resolve import resolve
from eigenmetric.workflow.config.yaml_files import read_file
from eigenmetric.workflow.locations import PACKAGE, WORKFLOW
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.plan import Setbacks, add_jobs

pytestmark = pytest.mark.slow

SHARED = {
    *("io/pictures/images.py", "io/tables/text.py"),
    *("io/skeletons/amc.py", "io/skeletons/asf.py", "io/skeletons/kinect.py"),
}
"""The readers through which public data sets read too."""


def plan(edited=(), **keys):
    """By label, the jobs of all public experiments up to ``evaluate``, as if these modules were edited."""
    read_module = CodeFinder._module

    def with_edits(finder, path, package):
        is_edited = path.relative_to(PACKAGE).as_posix() in edited
        return read_module(finder, path, package) | ({"digest": "edited"} if is_edited else {})

    config = resolve([read_file(WORKFLOW / "config/full.yaml"), {"offline": False}, keys])
    jobs = JobList(Digests(WORKFLOW / "nothing remembered"), None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CodeFinder, "_module", with_edits)
        add_jobs(jobs, config, Setbacks())
    return {job.label: job for job in jobs.jobs.values() if job.stage not in ("summarise", "report")}


@pytest.fixture(scope="module")
def before():
    return plan()


def changed(before, after):
    return {label for label, job in before.items() if after[label].key != job.key}


def resting_on(jobs, *datasets):
    reached = {f"read {name}" for name in datasets}
    for label, job in jobs.items():
        if not reached.isdisjoint(job.recipe["upstream"]):
            reached.add(label)
    return reached


def test_the_readers_and_settings_of_a_users_files_are_in_no_public_key(before):
    readers = {path.relative_to(PACKAGE).as_posix() for path in (PACKAGE / "io").rglob("*.py")} - SHARED
    assert "io/settings.py" in readers and {job.stage for job in before.values()} >= {"mine", "evaluate"}
    assert changed(before, plan(readers, reading={"label_column": "diagnosis"})) == set()


@pytest.mark.parametrize("name", sorted(DATASETS.keys() - {"digits", "textures"}))
def test_the_reader_of_one_data_set_leaves_the_others_alone(before, name):
    module = DATASETS[name].reader.partition(":")[0].replace(".", "/") + ".py"
    assert changed(before, plan({module})) == resting_on(before, name)


def test_a_shared_reader_changes_the_data_sets_that_use_it(before):
    assert changed(before, plan({"io/pictures/images.py"})) == resting_on(before, "brodatz", "osr", "pubfig")
