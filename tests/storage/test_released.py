import numpy as np
import pytest
from released_models import FOLDER, MODELS, output

KEPT = {path.name.removesuffix(".expected.npz") for path in FOLDER.glob("*.expected.npz")}


@pytest.mark.parametrize("kind", sorted(KEPT | set(MODELS)))
def test_a_released_model_opens_and_gives_what_it_gave(kind, tmp_path):
    assert kind in KEPT, "Run `python tests/released_models.py`, and commit the files that it adds."
    with np.load(FOLDER / f"{kind}.expected.npz") as stored:
        found, expected = output(kind, FOLDER / f"{kind}.npz", stored["X"], tmp_path), stored["output"]
    if expected.dtype.kind == "U":
        assert found.tolist() == expected.tolist()
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)
