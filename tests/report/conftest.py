import pytest
from made_up_runs import whole_run

from eigenmetric.report.page import write_report


@pytest.fixture(scope="session")
def whole_report(tmp_path_factory):
    """The folder of a report that has every kind of table and figure."""
    folder = tmp_path_factory.mktemp("report")
    write_report(whole_run(), folder)
    return folder
