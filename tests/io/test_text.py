import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenmetric.errors import InputError
from eigenmetric.io.tables.text import decode

WESTERN = ["path,label", "contrôle", "é", "µV", "Müller", "–", "“a”", "°C", "€", "×", "1.5;2.5", " ", "\n"]
SEEDED = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@SEEDED
@given(st.lists(st.sampled_from([*WESTERN, "β-band", "日本語", "−1.5", "Łódź"]), max_size=30).map("".join))
def test_unicode_comes_back_exactly(text):
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        assert decode(text.encode(encoding), "a") == text


@SEEDED
@given(st.lists(st.sampled_from(WESTERN), max_size=30).map(",".join))
def test_windows_1252_comes_back_exactly(text):
    assert decode(text.replace("\n", "\r\n").encode("cp1252"), "a") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_deep_in_a_long_file_counts(encoding):
    text = "1.25,2.5\n" * 1_300_000 + "é\n" + "1.25,2.5\n" * 1000
    assert decode(text.encode(encoding), "a") == text


def test_what_is_no_text_is_refused():
    with pytest.raises(InputError, match=r"^a .*UTF-8"):
        decode(b"PK\x03\x04\x00\x00\x81", "a")
