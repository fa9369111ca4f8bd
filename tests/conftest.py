import os
from pathlib import Path

import pytest

from eigenmetric.workflow import warm

ROOT = Path(__file__).parents[1]


def pytest_collection_modifyitems(items):
    """The long files go first, so that no core is left alone with one at the end."""
    items.sort(key=lambda item: (item.path.name != "test_reruns.py", item.path.parent.name != "workflow"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets that EIGENMETRIC_TEST_DATA names."""
    folder = os.environ.get("EIGENMETRIC_TEST_DATA")
    if not folder:
        pytest.skip("set EIGENMETRIC_TEST_DATA to a folder of the real data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    """No test reads the user's data folder or cache, and none downloads unless it lifts this itself."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EIGENMETRIC_OFFLINE", "1")
        patch.setenv("EIGENMETRIC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("EIGENMETRIC_DATA", raising=False)
        yield


@pytest.fixture(scope="module")
def one_warm_server():
    """Spares each run of a test file its own imports. Such jobs do not end when their run is killed."""
    server = warm.Server()
    server.start()
    yield
    server.stop()


@pytest.fixture(scope="session")
def whole_report(tmp_path_factory):
    """The folder of a report that has every kind of table and figure."""
    from made_up_runs import whole_run, write_report

    folder = tmp_path_factory.mktemp("report")
    write_report(whole_run(), folder)
    return folder
