"""A data set that is missing is fetched by a rule, here from a server of the test's own."""

import re
import shutil

import pytest
import tiny_copies as tiny
from checkout import Checkout
from mirror import repository, serving

from eigenmetric.datasets import brodatz
from eigenmetric.datasets.files import CheckedFiles

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_warm_server")]


def test_a_download_waits_for_a_real_run_may_fail_alone_and_is_made_once(tmp_path):
    checkout, cache = Checkout.create(tmp_path / "checkout"), tmp_path / "cache"
    checkout.configure("experiments.moves.methods.powered", False)
    checkout.configure("offline", False)
    shutil.rmtree(checkout.folder / "data/brodatz")
    served = CheckedFiles(brodatz.FILES, tiny.pack(tiny.brodatz(), tmp_path / "served"))
    list(served)
    checkout.edit("src/eigenmetric/datasets/brodatz.py", next(iter(brodatz.FILES.copies)), served.checksum())
    scores = checkout.folder / "command/scores.csv"

    with serving(repository(tiny.brodatz(), tmp_path)) as mirror:
        env = mirror.variables | {"EIGENMETRIC_CACHE": str(cache)}
        assert "download" in checkout.succeed("snakemake", "--dag", env=env).text
        assert not (mirror.requests or cache.exists() or (checkout.folder / "snakemake").exists())

        mirror.status = 404
        failed = checkout.succeed("command", env=env).text
        assert re.search("tiles .*brodatz.* 404", failed) and "Traceback" not in failed
        assert "moves," in scores.read_text() and "tiles," not in scores.read_text()

        mirror.status, mirror.requests = 200, []
        done = checkout.succeed("command", env=env).done
        assert {"download brodatz", "evaluate tiles log-euclidean"} <= done
        assert not any("moves" in label for label in done) and "tiles," in scores.read_text()
        assert checkout.succeed("command", env=env).done == set()
        assert len(mirror.requests) == 1
