import warnings

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import savemat
from sheets import read, write_image, write_sheet, write_table
from sklearn.pipeline import Pipeline, make_pipeline
from synthetic import wishart_classes

from eigenmetric import KNN, AlphaCML, Covariances, load, save
from eigenmetric.errors import InputError
from eigenmetric.features.describe import describe
from eigenmetric.features.descriptor import Descriptor
from eigenmetric.io.settings import Reading
from eigenmetric.model.model import InputSpec, Model
from eigenmetric.model.predict import predict

X, Y = wishart_classes(6, d=3)
SERIES = np.random.default_rng(0).normal(size=(8, 30, 4))
NAMES = ["Fz", "Cz", "Pz", "Oz"]


def train(sheet, reading=Reading(), descriptor=Descriptor()):  # noqa: B008
    """A nearest-neighbour model whose labels are the ids, so that only the same features give them back."""
    raw = read(sheet, reading)
    study, path = describe(raw, descriptor), sheet.with_name("model.npz")
    model = Model(make_pipeline(KNN()).steps).fit(study.X, study.ids)
    model.spec = InputSpec(raw.kind, descriptor.resolved(raw.kind), raw.file_format, raw.sampling_rate)
    save(model, path)
    return path


def labels(text):
    header, *rows = text.splitlines()
    assert header == "sample,label"
    return [row.split(",")[1] for row in rows]


def test_a_plainly_saved_model_labels_matrices(tmp_path):
    model = make_pipeline(AlphaCML(), KNN()).fit(X[:12], Y[:12])
    save(model, tmp_path / "model.npz")
    np.savez(tmp_path / "new.npz", X=X[12:])
    np.save(tmp_path / "one.npy", X[13])
    expected = model.predict(X[12:]).astype(str).tolist()
    assert labels(predict(tmp_path / "model.npz", tmp_path / "new.npz")) == expected
    assert labels(predict(tmp_path / "model.npz", tmp_path / "one.npy")) == [expected[1]]


def test_a_saved_pipeline_that_starts_with_covariances_gets_the_series(tmp_path):
    names = [f"{i}.csv" for i in range(len(SERIES))]
    save(make_pipeline(Covariances(), KNN()).fit(SERIES.mT, names), tmp_path / "model.npz")
    files = [
        write_table(tmp_path / name, one[i % 2 :], NAMES)
        for i, (name, one) in enumerate(zip(names, SERIES, strict=True))
    ]
    assert labels(predict(tmp_path / "model.npz", write_sheet(tmp_path, files))) == names
    np.savez(tmp_path / "new.npz", X=SERIES)
    assert labels(predict(tmp_path / "model.npz", tmp_path / "new.npz")) == names


def test_the_neighbours_of_vectors_are_their_places_in_the_training_data(tmp_path):
    save(KNN(metric="euclidean").fit([[0, 0], [3, 4], [9, 9]], list("abc")), tmp_path / "model.npz")
    np.savez(tmp_path / "new.npz", X=[[3.0, 3.0]])
    printed = predict(tmp_path / "model.npz", tmp_path / "new.npz", n_neighbours=1)
    *cells, distance = printed.splitlines()[1].split(",")
    assert cells == ["0", "b", "1"] and float(distance) == pytest.approx(1)


def test_a_model_of_vectors_labels_rows_and_formulas_stay_text(tmp_path):
    save(KNN().fit(np.eye(2), ["=1+1", "<b>"]), tmp_path / "model.npz")
    np.savez(tmp_path / "new.npz", X=np.eye(2), ids=["007", "a,b"])
    assert predict(tmp_path / "model.npz", tmp_path / "new.npz") == 'sample,label\n007,\'=1+1\n"a,b",<b>\n'


def test_series_get_the_same_cleaning_columns_and_features(tmp_path):
    files = [write_table(tmp_path / f"{i}.csv", s * [1, 0, 1, 1], NAMES) for i, s in enumerate(SERIES)]
    model = train(
        write_sheet(tmp_path, files),
        Reading(detrend=True),
        Descriptor(representation="correlation", shrinkage=0.01),
    )
    assert isinstance(load(model), Pipeline)
    for file, series in zip(files, SERIES, strict=True):
        write_table(file, (series * [50, 1, 1, 1] + 9 * np.arange(30)[:, None])[:, ::-1], NAMES[::-1])
    (tmp_path / "new.csv").write_text("path\n" + "\n".join(file.name for file in files))
    assert labels(predict(model, tmp_path / "new.csv")) == [file.name for file in files]
    assert predict(model, files[3]) == "sample,label\n3.csv,3.csv\n"
    with pytest.raises(InputError, match="Fz"):
        predict(model, write_table(files[0], SERIES[0] * [0, 1, 1, 1], NAMES))


def test_a_model_of_scans_carries_its_atlas_and_asks_for_confounds(tmp_path):
    atlas = write_image(tmp_path / "atlas.nii", np.array([7, 5, 9, 8, 6], np.int16).reshape(5, 1, 1))
    files = [write_image(tmp_path / f"{i}.nii", s.T.reshape(4, 1, 1, 30)) for i, s in enumerate(SERIES)]
    confounds = [write_table(tmp_path / f"{i}.csv", s[::-1, :2]) for i, s in enumerate(SERIES)]
    sheet = write_sheet(tmp_path, files, confounds=confounds)
    model = train(sheet, Reading(atlas=atlas))
    atlas.unlink()
    assert labels(predict(model, sheet)) == [file.name for file in files]
    with pytest.raises(InputError, match=r"0\.nii.*confounds"):
        predict(model, files[0])


def test_pictures_get_the_same_features(tmp_path):
    for i, pixels in enumerate(np.random.default_rng(0).integers(0, 255, (4, 16, 16), np.uint8)):
        Image.fromarray(pixels).save(tmp_path / f"{i}.png")
    sheet = write_sheet(tmp_path, sorted(tmp_path.iterdir()))
    model = train(sheet, descriptor=Descriptor(features="gradients", picture_size=8))
    assert labels(predict(model, tmp_path / "2.png")) == ["2.png"]
    with pytest.raises(InputError, match=r"matrix.*picture"):
        predict(model, write_table(tmp_path / "matrix.csv", X[0]))


def test_rows_that_get_no_label_are_logged(tmp_path, caplog):
    save(KNN().fit(X, Y), tmp_path / "model.npz")
    write_table(tmp_path / "a.csv", X[1])
    (tmp_path / "new.csv").write_text("id,path,label\n01,a.csv,pending\n02,,\n")
    assert predict(tmp_path / "model.npz", tmp_path / "new.csv") == "sample,label\n01,1\n"
    assert ": 02." in caplog.text


@pytest.mark.parametrize(
    ("model", "matrix", "message"),
    [
        (KNN().fit(X, Y), np.ones((3, 3)), r"sample late\) are singular"),
        (KNN().fit(X, Y), -np.eye(3), r"sample late\) are indefinite"),
        (KNN().fit(X, Y), np.triu(X[0]), r"sample late\) are not symmetric"),
        (KNN().fit(X, Y), np.full((3, 3), np.nan), r"late\): NaN"),
        (KNN().fit(X[:, :2, :2], Y), X[0], r"shape \(3, 3\), but .* fitted on \(2, 2\)"),
        (KNN(), X[0], "not fitted"),
        (AlphaCML(), X[0], "only transforms"),
    ],
)
def test_what_cannot_be_labelled_is_refused_by_cause(tmp_path, model, matrix, message):
    save(model, tmp_path / "model.npz")
    np.savez(tmp_path / "new.npz", X=[X[0], matrix], ids=["early", "late"])
    with pytest.raises(InputError, match=message):
        predict(tmp_path / "model.npz", tmp_path / "new.npz")


def write_stack(path, **arrays):
    savemat(path, arrays) if path.suffix == ".mat" else np.savez(path, **arrays)
    return path


@pytest.mark.parametrize(
    "setting",
    [
        {"representation": "inverse-covariance"},
        {"ridge": 0.1},
        {"shrinkage": 0.1},
        {"shrinkage": 0.1, "representation": "correlation"},
    ],
)
def test_load_warns_that_it_leaves_given_matrices_unchanged(tmp_path, setting):
    model = train(write_stack(tmp_path / "own.npz", X=X, y=Y), descriptor=Descriptor(**setting))
    with pytest.warns(UserWarning, match=f"by descriptor.{next(iter(setting))}=.*eigenmetric predict"):
        load(model)


@pytest.mark.parametrize("setting", [{"representation": "correlation"}, {"drop_channels": [2]}])
def test_load_changes_given_matrices_that_plainly_lack_the_change(tmp_path, setting):
    model = train(write_stack(tmp_path / "own.npz", X=X, y=Y), descriptor=Descriptor(**setting))
    with warnings.catch_warnings(action="error"):
        assert load(model).predict(X).tolist() == list(map(str, range(len(X))))


@pytest.mark.parametrize(
    ("samples", "setting"),
    [(X[:8], {}), (X[:8], {"representation": "covariance", "shrinkage": 0}), (SERIES, {"ridge": 0.1})],
)
def test_load_is_otherwise_silent(tmp_path, samples, setting):
    model = train(write_stack(tmp_path / "own.npz", X=samples, y=Y[:8]), descriptor=Descriptor(**setting))
    with warnings.catch_warnings(action="error"):
        load(model)


@pytest.mark.parametrize(("suffix", "axis"), [(".mat", 0), (".mat", -1), (".npz", 0), (".npz", -1)])
@pytest.mark.parametrize(
    ("samples", "reading"),
    [
        (SERIES, Reading()),
        (SERIES.mT, Reading(time_axis="columns")),
        (SERIES.reshape(8, 10, 4, 3), Reading()),
        (SERIES.reshape(8, 10, 12), Reading(kind="skeleton")),
    ],
)
def test_new_stacks_are_sliced_as_the_training_stack_was(tmp_path, suffix, axis, samples, reading):
    def stack(n, **rest):
        return write_stack(tmp_path / f"own{suffix}", X=np.moveaxis(samples[:n], 0, axis), **rest)

    model = train(stack(8, y=Y[:8], ids=list("abcdefgh")), reading)
    assert labels(predict(model, stack(3))) == list("abc")
    # As many samples as channels: only the labels tell the axes apart.
    assert labels(predict(model, stack(4, y=Y[:4]))) == list("abcd")


def test_a_guess_at_the_axis_is_logged(tmp_path, caplog):
    model = train(write_stack(tmp_path / "own.npz", X=SERIES, y=Y[:8]))
    predict(model, write_stack(tmp_path / "new.npz", X=SERIES[:2, :4]))
    assert " ids" in caplog.text


@pytest.mark.parametrize("features", ["motion", "positions"])
def test_one_skeleton_is_one_sample(tmp_path, features):
    skeletons = SERIES.reshape(8, 10, 4, 3)
    data = write_stack(tmp_path / "own.npz", X=skeletons, y=Y[:8])
    np.save(tmp_path / "one.npy", skeletons[5])
    assert labels(predict(train(data, descriptor=Descriptor(features=features)), tmp_path / "one.npy")) == [
        "5"
    ]


def test_a_new_sheets_paths_win_over_the_models_pattern(tmp_path):
    for i, series in enumerate(SERIES):
        write_table(tmp_path / f"p{i}.csv", series)
    (tmp_path / "all.csv").write_text("subject,label\n" + "".join(f"p{i},{i % 2}\n" for i in range(8)))
    model = train(tmp_path / "all.csv", Reading(path_pattern="{subject}.csv"))
    assert labels(predict(model, tmp_path / "all.csv"))[:2] == ["p0", "p1"]
    (tmp_path / "new.csv").write_text("subject,path\np0,p5.csv\n")
    assert labels(predict(model, tmp_path / "new.csv")) == ["p5"]


def test_triangles_are_matched_by_title_in_a_table_and_by_shape_in_an_array(tmp_path):
    edges = np.random.default_rng(0).uniform(-0.3, 0.3, (8, 6))
    table = pd.DataFrame(edges, columns=["ab", "ac", "ad", "bc", "bd", "cd"])
    table.assign(id=list("stuvwxyz"), label=Y[:8]).to_csv(tmp_path / "all.csv", index=False)
    model = train(tmp_path / "all.csv", Reading(triangle="upper"))
    table.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index_label="id")
    assert labels(predict(model, tmp_path / "new.csv")) == list("stuvwxyz")
    assert labels(predict(model, write_stack(tmp_path / "new.mat", X=edges.T))) == list("stuvwxyz")


@pytest.mark.parametrize("form", ["bands", "complex", "z"])
def test_other_forms_of_matrices_are_predicted_from_a_stack_or_alone(tmp_path, form):
    signals = SERIES[:, :15] + 1j * SERIES[:, 15:]
    correlations = np.array([np.corrcoef(series.T) for series in SERIES])
    samples = {
        "bands": np.stack([X[:8], X[8:16]], axis=1),
        "complex": signals.mT.conj() @ signals,
        "z": np.where(np.eye(4), np.inf, np.arctanh(0.99 * correlations)),
    }[form]
    model = train(write_stack(tmp_path / "own.npz", X=samples, y=Y[:8]))
    np.save(tmp_path / "one.npy", samples[5])
    assert labels(predict(model, tmp_path / "one.npy")) == ["5"]
    assert labels(predict(model, write_stack(tmp_path / "new.mat", X=samples[:5]))) == list("01234")


def test_one_array_is_cut_into_the_models_windows(tmp_path):
    files = [tmp_path / f"{i}.npy" for i in range(8)]
    for file, series in zip(files, SERIES, strict=True):
        np.save(file, series)
    model = train(write_sheet(tmp_path, files), Reading(window=1, sampling_rate=10))
    assert labels(predict(model, files[3])) == [f"3.npy+{second}.000s" for second in range(3)]


@pytest.mark.slow
def test_a_model_carries_its_maps_and_the_names_of_its_regions(tmp_path):
    atlas = write_image(tmp_path / "maps.nii", np.random.default_rng(0).random((4, 1, 1, 3)))
    (tmp_path / "maps.tsv").write_text("index\tname\n1\tvisual\n2\tmotor\n3\tdefault\n")
    files = [write_image(tmp_path / f"{i}.nii", s.T.reshape(4, 1, 1, 30)) for i, s in enumerate(SERIES)]
    model = train(write_sheet(tmp_path, files), Reading(atlas=atlas, exclude_regions="motor"))
    atlas.unlink()
    assert labels(predict(model, files[2])) == ["2.nii"]
