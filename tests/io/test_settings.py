from pathlib import Path

import pytest

from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.settings import Reading


def test_every_key_is_documented():
    text = "".join(
        (Path(__file__).parents[2] / f"docs/{page}.md").read_text()
        for page in ("own-data", "recordings", "fmri")
    )
    assert [key for key in [*Reading.model_fields, *Descriptor.model_fields] if f"`{key}`" not in text] == []


def test_codes_may_be_given_as_numbers_and_singly():
    assert Reading(exclude_regions=2001) == Reading(exclude_regions=["2001"])


def test_a_band_that_passes_nothing_is_refused():
    with pytest.raises(ValueError, match=r"high_pass.*low_pass"):
        Reading(low_pass=0.01, high_pass=0.1)
