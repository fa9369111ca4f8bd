"""One study, written in many ways, gives the clean result or our own error, and never another result."""

import numpy as np
import pytest
from sheets import read, write_sheet

from eigenmetric.errors import InputError
from eigenmetric.io.settings import Reading

NAMES, LENGTH = ["Fz", "Cé", "T", "S_front"], 30
SERIES = np.random.default_rng(0).normal(size=(4, LENGTH, len(NAMES))).round(4)
STEPS = np.arange(LENGTH)
CLOCKS = {
    "": [],
    "time": [f"{step / 256:.2f}" for step in STEPS],
    "ms": [f"{1000 * step / 256:.4f}" for step in STEPS],
    "timestamps": [f"{1000 + (step - 3 * (step == 12)) / 250:.3f}" for step in STEPS],
    "Sample Index": [str(step % 8) for step in STEPS],
    "Zeit": [f"{step / 3:.3f}" for step in STEPS],
    "unix": [str(1_700_000_000_000 + 40 * (step // 3)) for step in STEPS],
    "Clock": [f"10:00:{step:02}.500" for step in STEPS],
}
MARKS = [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", "."), ("|", "."), (",", ",")]


def pick(random, choices):
    return choices[random.integers(len(choices))]


def write_spelling(folder, random):
    """The files of one study, and the settings that a user would give for them."""
    delimiter, decimal = pick(random, MARKS)
    header, clock = (
        pick(random, ["plain", "plain", "quoted", "# ", "#each", "none"]),
        pick(random, list(CLOCKS)),
    )
    encoding, line_end = (
        pick(random, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        pick(random, ["\n", "\r\n", "\r"]),
    )
    title, turned = pick(random, ["", "", "Recording 7", "% saved by: a recorder"]), random.random() < 0.2
    files = [folder / f"{i}.csv" for i in range(len(SERIES))]
    for i, file in enumerate(files):
        order = random.permutation(len(NAMES)) if i and header != "none" else range(len(NAMES))
        columns = [[NAMES[j], *(f"{value:.4f}" for value in SERIES[i, :, j])] for j in order]
        if clock:
            place = pick(random, [0, len(NAMES)]) if header != "none" else 0
            columns.insert(place, [clock.replace(" ", "_") if delimiter == " " else clock, *CLOCKS[clock]])
        marked = {"quoted": '"{}"', "#each": "{}" if turned else "#{}"}.get(header, "{}")
        columns = [
            [marked.format(name), *(cell.replace(".", decimal) for cell in cells)] for name, *cells in columns
        ]
        columns = [column[header == "none" :] for column in columns]
        lines = [delimiter.join(row) for row in (columns if turned else zip(*columns, strict=True))]
        if header == "# " and not turned:
            lines[0] = f"# {lines[0]}"
        file.write_bytes(line_end.join([*filter(None, [title]), *lines, ""]).encode(encoding))
    return (
        write_sheet(folder, files),
        Reading(time_axis="columns" if turned else "rows"),
        delimiter == decimal,
    )


@pytest.mark.slow
def test_every_spelling_gives_the_clean_result_or_our_error(tmp_path):
    refused = []
    for seed in range(400):
        sheet, reading, is_ambiguous = write_spelling(tmp_path, np.random.default_rng(seed))
        try:
            items = read(sheet, reading).samples
        except InputError as error:
            refused += [] if is_ambiguous else [f"{seed}: {error}"]
        else:
            np.testing.assert_array_equal(items, SERIES, err_msg=f"seed {seed}")
    assert refused == []


def study(folder, text_of):
    files = [folder / f"{i}.csv" for i in range(len(SERIES))]
    for file, series in zip(files, SERIES, strict=True):
        file.write_text(text_of(int(file.stem), [",".join(map(str, row)) for row in series]), "utf-8")
    return write_sheet(folder, files)


def joined(*lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "row", ["0.5,err,err,0.1", "0.5,0.1", "err,err,err,0.1", "7,err,err,1", ",,0.5,", "0.5"]
)
@pytest.mark.parametrize("header", [[], ["a,b,c,d"]])
def test_a_damaged_first_row_is_named_and_never_dropped(tmp_path, row, header):
    with pytest.raises(InputError, match=f"line {len(header) + 1}"):
        read(study(tmp_path, lambda _, rows: joined(*header, row, *rows)), Reading())


def test_codes_after_a_hash_are_the_names_that_settings_mean(tmp_path):
    data = study(tmp_path, lambda _, rows: joined("#2,#3,#5,#7", *rows))
    np.testing.assert_array_equal(read(data, Reading(exclude_regions=3)).samples, SERIES[:, :, [0, 2, 3]])


def test_a_title_that_comes_twice_leaves_the_others_matched_by_name(tmp_path):
    data = study(tmp_path, lambda i, rows: joined("Cz,Fz,EOG,EOG" if i else "Fz,Cz,EOG,EOG", *rows))
    np.testing.assert_array_equal(read(data, Reading()).samples[1], SERIES[1][:, [1, 0, 2, 3]])


@pytest.mark.parametrize(
    ("last", "message"), [("w,x,y,z", "lacks a, b, c, d"), ("d,c,b,a", "no order can be assumed")]
)
def test_a_first_file_without_names_does_not_excuse_the_others(tmp_path, last, message):
    headers = ["", "a,b,c,d", "a,b,c,d", last]
    with pytest.raises(InputError, match=message):
        read(study(tmp_path, lambda i, rows: joined(headers[i], *rows)), Reading())


def test_whole_numbers_above_whole_numbers_are_a_header_if_they_count_and_else_need_a_word(tmp_path):
    def whole(header):
        return study(
            tmp_path,
            lambda i, _: joined(header, *(",".join(f"{1e4 * v:.0f}" for v in row) for row in SERIES[i])),
        )

    assert len(read(whole("1,2,3,4"), Reading()).samples[0]) == LENGTH
    with pytest.raises(InputError, match=r"reading\.header=true"):
        read(whole("2001,2002,4001,9170"), Reading())
    assert read(whole("2001,2002,4001,9170"), Reading(header=True)).channels[-1] == "9170"


def test_a_channel_that_drifts_is_no_clock(tmp_path):
    drifting = (SERIES + 50 * STEPS[:, None]).round(4)
    data = study(tmp_path, lambda i, _: joined("a,b,c,d", *(",".join(map(str, row)) for row in drifting[i])))
    np.testing.assert_array_equal(read(data, Reading()).samples, drifting)


def test_units_are_brought_to_those_of_the_first_file(tmp_path):
    def in_unit(other):
        return study(tmp_path, lambda i, rows: joined("a,b,c,d", ",".join([other if i else "µV"] * 4), *rows))

    np.testing.assert_allclose(read(in_unit("mV"), Reading()).samples[1], 1000 * SERIES[1])
    with pytest.raises(InputError, match=r"fT.*µV"):
        read(in_unit("fT"), Reading())


def test_rows_and_columns_without_signal_are_left_out_and_listed(tmp_path):
    def export(_, rows):
        timed = [f"10:00:{second:02},{row},n/a," for second, row in enumerate(rows)]
        return joined("Time,a,b,c,d,e,Remark", "10:00:00,,,,,,blink", *timed)

    samples = read(study(tmp_path, export), Reading())
    np.testing.assert_array_equal(samples.samples, SERIES)
    assert "e" not in samples.channels and any(note.endswith(": e.") for note in samples.notes)
    assert sum("(line 2)" in note for note in samples.notes) == 1


def test_a_recorders_own_word_on_its_channels_and_rate_is_taken(tmp_path):
    def export(_, rows):
        timed = [f"{step % 8}, {row}, 0.{step % 3}, 10:00:{step:02}" for step, row in enumerate(rows)]
        return joined("%Number of channels = 4", "%Sample Rate = 250 Hz", ",".join(["0.0"] * 7), *timed)

    samples = read(study(tmp_path, export), Reading())
    np.testing.assert_array_equal(samples.samples, SERIES)
    assert samples.sampling_rate == 250


def test_a_gap_in_a_channel_that_is_left_out_is_no_error(tmp_path):
    data = study(
        tmp_path,
        lambda _, rows: joined(
            "a,b,c,d,e", *(f"{row},{'' if i % 2 else 0.5 * (-1) ** (i // 2)}" for i, row in enumerate(rows))
        ),
    )
    for reading in Reading(exclude_regions="e"), Reading(channels=list("abcd")):
        np.testing.assert_array_equal(read(data, reading).samples, SERIES)
    with pytest.raises(InputError, match=r"line 3, column e"):
        read(data, Reading())


@pytest.mark.parametrize("top", ["{}\nmicrovolts,microvolts,microvolts,microvolts", "# {}\n# fs = 250 Hz"])
def test_a_line_under_the_names_does_not_replace_them(tmp_path, top):
    data = study(tmp_path, lambda i, rows: joined(top.format("d,c,b,a" if i else "a,b,c,d"), *rows))
    np.testing.assert_array_equal(read(data, Reading()).samples[1], SERIES[1][:, ::-1])


def test_a_remark_with_a_word_for_each_column_is_no_header(tmp_path):
    data = study(tmp_path, lambda i, rows: joined(f"# Signals of subject s{i}", *rows).replace(",", " "))
    np.testing.assert_array_equal(read(data, Reading()).samples, SERIES)
