import contextlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from eigenmetric.errors import FileError, InputError
from eigenmetric.io.series.channels import check_finite
from eigenmetric.io.settings import Reading
from eigenmetric.io.tables.cells import read_cells
from eigenmetric.io.tables.numbers import parse_table

VALUES = np.random.default_rng(0).normal(size=(12, 3)).round(4)
NAMES = ["Fz", "Cé", "Pz"]
BODY = "".join(",".join(map(str, row)) + "\n" for row in VALUES)
CLEAN = ",".join(NAMES) + "\n" + BODY
SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)

SAVED_AS = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "carriage returns": CLEAN.replace("\n", "\r").encode(),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "title": f"Recording 7,,\n,,\n{CLEAN}".encode(),
    "comment": f"# made at 250 Hz\n{CLEAN}".encode(),
    "units": f"{','.join(NAMES)}\nµV,µV,µV\n{BODY}".encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n").encode(),
    "trailing delimiters": CLEAN.replace("\n", ",\n").encode(),
    "minus signs": CLEAN.replace("-", "−").encode(),
    "pandas": pd.DataFrame(VALUES, columns=NAMES).to_csv().encode(),
    "R": pd.DataFrame(VALUES, range(1, 13), NAMES).to_csv(sep=" ", index_label=False).encode(),
    "time": pd.DataFrame(VALUES, np.arange(12) / 3, NAMES).to_csv(index_label="Time (s)").encode(),
}


def read_table(path):
    return parse_table(read_cells(path), path, Reading())


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    (tmp_path / "a.csv").write_bytes(SAVED_AS[way])
    table = read_table(tmp_path / "a.csv")
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.names == NAMES


def test_a_workbook_gives_its_worksheet_of_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported in", 2024])
    sheet = book.create_sheet()
    for row in [NAMES, *VALUES.tolist()]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    np.testing.assert_array_equal(read_table(tmp_path / "a.xlsx").values, VALUES)
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FileError, match=r"a\.xlsx"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("header", ["2001,2002,9170", "0,1,2"])
def test_a_header_of_codes_is_not_a_time_point(header):
    table = parse_table(f"{header}\n{BODY}", "a", Reading())
    assert table.names == header.split(",")
    np.testing.assert_array_equal(table.values, VALUES)


def test_whole_numbers_in_the_first_row_of_a_matrix_are_not_a_header():
    matrix = np.full((6, 6), 0.5)
    matrix[0] = matrix[:, 0] = [9, 1, 2, 3, 4, 5]
    text = "\n".join(",".join(f"{value:g}" for value in row) for row in matrix)
    np.testing.assert_array_equal(parse_table(text, "a", Reading()).values, matrix)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (CLEAN + "1.5,2.5\n", "line 14,"),
        (CLEAN + "1.5,,2.5\n", "line 14, column Cé"),
        (CLEAN + "1.5,oops,2.5\n", "line 14,.*'oops'"),
        (CLEAN + "#DIV/0!,1.5,2.5\n", "line 14,.*'#DIV/0!'"),
        ("#DIV/0!,1.5,2.5\n" + BODY, "line 1,.*'#DIV/0!'"),
        ("NaN,NaN,1.5\n" + BODY, "line 1, column 1"),
        (CLEAN + '"1,234.5",1,2\n', "line 14,.*1,234.5"),
        ("<html>Please log in</html>", "^a "),
        ("", "^a "),
    ],
)
def test_an_error_is_named_with_its_line(text, named):
    with pytest.raises(FileError, match=named):
        table = parse_table(text, "a", Reading())
        check_finite("a", table.values, table.names, table.lines)


@pytest.mark.slow
@settings(SEEDED, max_examples=60)
@given(
    arrays(float, st.tuples(st.integers(2, 7), st.integers(2, 4)), elements=st.floats(-1e30, 1e30)),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", ","), (" ", ".")]),
    st.booleans(),
)
def test_numbers_come_back_exactly(values, marks, header):
    delimiter, decimal = marks
    rows = [[f"c{i}" for i in range(values.shape[1])]] * header
    rows += [[f"{value:.17e}".replace(".", decimal) for value in row] for row in values]
    np.testing.assert_array_equal(
        parse_table("\n".join(map(delimiter.join, rows)), "a", Reading()).values, values
    )


PIECES = [*',;\t |\n\n\n"#-.e²٣\\', "1", "23", "4.5", "6,7", "1e999", "nan", "inf", "time", "a", "1_0"]


@pytest.mark.slow
@SEEDED
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=30))
def test_any_text_gives_a_table_or_our_error(text):
    with contextlib.suppress(InputError):
        table = parse_table(text, "a", Reading())
        assert table.values.ndim == 2 and table.values.size
