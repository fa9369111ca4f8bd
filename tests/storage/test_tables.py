import csv
import io

import numpy as np
import pandas as pd

from eigenmetric.storage.tables import csv_text


def test_rows_dicts_and_frames_give_the_same_text():
    dicts = [{"name": "a, b", "n": 3, "score": 0.25}, {"name": "é", "n": -4, "score": None}]
    rows = [["name", "n", "score"], [np.str_("a, b"), np.int64(3), np.float64(0.25)], ["é", -4, np.nan]]
    expected = 'name,n,score\n"a, b",3,0.25\né,-4,\n'
    assert csv_text(rows) == csv_text(dicts) == csv_text(pd.DataFrame(dicts)) == expected


def test_formulas_stay_text_and_signed_numbers_stay_numbers():
    text = csv_text([["=1+1", "@x", "-1+2", "-1", "+2.5e3", "<b>", "a\r=b"]])
    assert list(csv.reader(io.StringIO(text))) == [["'=1+1", "'@x", "'-1+2", "-1", "+2.5e3", "<b>", "a\r=b"]]
