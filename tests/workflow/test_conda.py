"""`--sdm conda` with a real conda, which downloads the whole environment."""

import os

import pytest
from checkout import Checkout

pytestmark = pytest.mark.slow


@pytest.mark.skipif(
    "EIGENMETRIC_TEST_CONDA" not in os.environ, reason="set EIGENMETRIC_TEST_CONDA, with conda"
)
def test_jobs_in_a_conda_environment_give_the_results_of_a_local_run(tmp_path):
    checkout = Checkout.create(tmp_path / "checkout")
    checkout.configure("run", ["moves"])
    checkout.write("condarc", "channels: [file:///no/such/channel]\n")
    checkout.succeed("command", "--sdm", "conda", env={"CONDARC": str(checkout.folder / "condarc")})
    assert list(checkout.folder.glob("command/.snakemake/conda/*/conda-meta/scikit-learn-*.json"))
    assert checkout.results("command")[0] == checkout.results_from_nothing()[0]
