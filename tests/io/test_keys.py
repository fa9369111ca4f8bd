"""A job's key holds the readers that its data goes through, and no others."""

import sys
from pathlib import Path

import pytest
from sheets import STUDIES

from eigenmetric.io.for_run import read_for_run
from eigenmetric.io.formats import FORMATS, load
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.config.resolve import resolve
from eigenmetric.workflow.locations import PACKAGE
from eigenmetric.workflow.plan.jobs import JobList
from eigenmetric.workflow.plan.plan import Setbacks, add_jobs
from eigenmetric.workflow.plan.sources import public_data
from eigenmetric.workflow.plan.studies import users_data

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

READERS = {
    "io/arrays/matlab.py": {"mat", "recordings", "triggers"},
    "io/arrays/stack.py": {"npz", "mat"},
    "io/bids/folder.py": set(),
    "io/connectomes/matrices.py": {"npz", "mat", "triangles"},
    "io/fmri/nifti.py": {"scans"},
    "io/pictures/images.py": {"pictures"},
    "io/recordings/mne_files.py": {"recordings", "triggers"},
    "io/skeletons/files.py": set(),
    "io/tables/numbers.py": {"tables"},
}
"""The made-up studies that read through each."""


@pytest.fixture(scope="module")
def digests(tmp_path_factory):
    return Digests(tmp_path_factory.mktemp("digests") / "digests.json")


def code_of(jobs):
    return {name for job in jobs.jobs.values() for name in job.recipe["code"]}


def planned(digests, path, settings):
    jobs = JobList(digests, None)
    config = resolve([{"data": str(path), "reading": settings}])
    users_data(jobs, config, *config.own_studies.popitem())
    return jobs


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_is_keyed_by_its_own_readers_alone(tmp_path, digests, name):
    code = code_of(planned(digests, *STUDIES[name](tmp_path)))
    assert code & READERS.keys() == {reader for reader, users in READERS.items() if name in users}


@pytest.mark.parametrize("name", sorted(STUDIES.keys() - {"scans"}))
def test_all_code_that_reading_runs_is_in_the_key(tmp_path, digests, name):
    path, settings = STUDIES[name](tmp_path)
    code, ran = code_of(planned(digests, path, settings)), set()
    sys.setprofile(lambda frame, *_: ran.add(frame.f_code.co_filename))
    try:
        read_for_run(path, settings, None, [], "epochs")
    finally:
        sys.setprofile(None)
    ours = {Path(file).relative_to(PACKAGE).as_posix() for file in ran if Path(file).is_relative_to(PACKAGE)}
    assert "io/read.py" in ours and ours <= code


@pytest.mark.slow
def test_no_later_job_of_a_study_holds_a_reader(tmp_path, digests):
    path, _ = STUDIES["npz"](tmp_path)
    jobs = JobList(digests, None)
    add_jobs(jobs, resolve([{"data": str(path)}]), Setbacks())
    assert code_of(jobs) & READERS.keys() == {reader for reader, users in READERS.items() if "npz" in users}


def test_a_public_data_set_is_keyed_by_no_reader_of_users_files(digests):
    jobs = JobList(digests, None)
    public_data(jobs, resolve([{}]), "textures", None)
    assert {name for name in code_of(jobs) if name.startswith("io/")} == {"io/pictures/images.py"}


def test_every_name_in_the_table_of_formats_exists():
    assert all(callable(load(name)) for one in FORMATS for name in (one.reader, one.companions) if name)
