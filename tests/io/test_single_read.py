"""No file's data is loaded twice, and the survey of a run loads none where there is a header."""

from collections import Counter
from pathlib import Path

import mne
import numpy as np
import pytest
from PIL import Image, ImageFile
from scipy.io import loadmat, savemat
from sheets import STUDIES, write_table
from synthetic import random_spd

from eigenmetric import KNN, read_study, save
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.arrays import matlab, variables
from eigenmetric.io.fmri import atlas, nifti
from eigenmetric.io.inspection import inspect
from eigenmetric.io.settings import Reading
from eigenmetric.io.survey import survey
from eigenmetric.io.tables import cells
from eigenmetric.model.predict import predict
from eigenmetric.storage.npy import Archive

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def loads(monkeypatch):
    """How often each file, or each array of one, was loaded."""
    counts = Counter()

    def count(owner, name, what):
        original = getattr(owner, name)

        def counted(*arguments, **more):
            counts[what(*arguments)] += 1
            return original(*arguments, **more)

        monkeypatch.setattr(owner, name, counted)

    count(mne.io.BaseRaw, "_read_segment", lambda raw, *_: Path(raw.filenames[0]).name)
    count(Archive, "read", lambda archive, name: name)
    count(matlab, "read_variable", lambda path, name: name)
    count(variables, "read_npy", lambda path: path.name)
    count(cells, "read_text", lambda path: path.name)
    count(nifti, "volumes", lambda image: Path(image.get_filename()).name)
    count(atlas, "_of_labels", lambda path, *_: path.name)
    return counts


DATA = {
    "npz": {"X"},
    "mat": {"X"},
    "tables": {"0.csv", "1.csv", "2.csv", "3.csv"},
    "triangles": {"0.npy", "1.npy", "2.npy", "3.npy"},
    "recordings": {"0_raw.fif", "1_raw.fif"},
    "triggers": {"0_raw.fif", "1_raw.fif"},
    "scans": {"0.nii", "1.nii", "2.nii", "3.nii"},
}


@pytest.mark.parametrize("name", DATA)
def test_reading_and_inspecting_load_each_file_once(tmp_path, loads, name):
    path, settings = STUDIES[name](tmp_path)
    loads.clear()
    read_study(path, settings)
    assert DATA[name] <= set(loads) and set(loads.values()) == {1}
    loads.clear()
    inspect(path, Reading(**settings), Descriptor())
    assert set(loads.values()) == {1}


@pytest.mark.parametrize("name", DATA)
def test_a_survey_loads_data_only_where_there_is_no_header(tmp_path, loads, name):
    path, settings = STUDIES[name](tmp_path)
    loads.clear()
    assert survey(path, Reading(**settings)).size.d == 3
    assert DATA[name] & set(loads) == ({"0.csv"} if name == "tables" else set())


def test_a_survey_decodes_no_picture(tmp_path, monkeypatch):
    path, _ = STUDIES["pictures"](tmp_path)
    monkeypatch.delattr(ImageFile.ImageFile, "load")
    monkeypatch.delattr(Image.Image, "load")
    assert survey(path, Reading()).size.raw_bytes == 4 * 9 * 8


def test_a_table_that_could_be_a_sheet_is_loaded_once(tmp_path, loads):
    X = random_spd(4, 3)
    save(KNN().fit(X, list("abab")), tmp_path / "model.npz")
    table = write_table(tmp_path / "new.csv", X[1])
    assert predict(tmp_path / "model.npz", table).splitlines()[1] == "new.csv,b"
    assert loads["new.csv"] == 1
    inspect(table, Reading(), Descriptor())
    assert loads["new.csv"] == 2


def test_an_eeglab_file_lists_the_data_file_that_it_names(tmp_path):
    raw = mne.io.read_raw(STUDIES["recordings"](tmp_path)[0].with_name("0_raw.fif"))
    raw.export(tmp_path / "renamed.set")
    fields = {key: value for key, value in loadmat(tmp_path / "renamed.set").items() if key[0] != "_"}
    np.float32(fields["data"]).T.tofile(tmp_path / "first.fdt")
    for content in fields | {"data": "first.fdt"}, {"EEG": fields | {"data": "first.fdt"}}:
        savemat(tmp_path / "renamed.set", content)
        found = survey(tmp_path / "renamed.set", Reading(events=["left", "right"], epoch=[0, 1]))
        assert [file.name for file in found.files] == ["renamed.set", "first.fdt"]
