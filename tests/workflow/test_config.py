import pytest

from eigenmetric.cli import main
from eigenmetric.errors import InputError
from eigenmetric.workflow.cache.digests import Digests
from eigenmetric.workflow.config.resolve import anchored, resolve
from eigenmetric.workflow.config.settings_check import with_checked_settings
from eigenmetric.workflow.config.yaml_files import read_assignment, read_file
from eigenmetric.workflow.locations import WORKFLOW
from eigenmetric.workflow.plan.steps import chain


def checked(config, trusted=None):
    return with_checked_settings(config, trusted, Digests(WORKFLOW / "nothing remembered"))


def configured(*assignments):
    return checked(resolve(map(read_assignment, assignments)), resolve([]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "paper", "full", "bci"])
def test_every_setting_of_the_built_in_configs_is_valid(name):
    config = resolve([read_file(WORKFLOW / "config" / f"{name}.yaml")])
    assert repr(checked(config)) == repr(config), "write each setting in its own type"
    assert len(config.chosen) == {"demo": 1, "paper": 7, "full": 18, "bci": 2}[name]


def test_full_leaves_the_methods_of_paper_as_they_are():
    paper, full = (resolve([read_file(WORKFLOW / "config" / f"{name}.yaml")]) for name in ("paper", "full"))
    for name in paper.chosen:
        assert paper.experiments[name].methods.items() <= full.experiments[name].methods.items()


def test_an_override_changes_one_key_and_reaches_chains():
    config = configured("methods.alpha-cml.penalty=1e-3")
    first = chain(config, config.experiments["msr"], "alpha-cml+leml")[0].settings
    assert (first["penalty"], first["n_neighbors"]) == (0.001, 3)
    own = chain(config, config.experiments["brodatz-all"], "alpha-cml")[0].settings
    assert (own["penalty"], own["n_neighbors"]) == (0.001, 5)


def test_methods_of_an_experiment_can_be_dropped_or_listed():
    assert "leml" not in configured("experiments.msr.methods.leml=false").experiments["msr"].methods
    kept = configured("experiments.msr.methods=[cov-jh, mdm]").experiments["msr"].methods
    assert list(kept) == ["cov-jh", "mdm"] and kept["cov-jh"].representations == ["frames"]
    assert "leml" in configured().experiments["msr"].methods


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("sead=1", "'seed'"),
        ("run=[mrs]", "'msr'"),
        ("run=[]", "run .*--data"),
        ("methods.alpha-cml.n_neighbours=5", "'n_neighbors'"),
        ("methods.alpha-cml.n_neighbors=0", "n_neighbors=0"),
        ("methods.alpha-cml.output=spd", "alpha-cml.output"),
        ("methods.alpha_cml.penalty=1", "'alpha-cml'"),
        ("methods.log-euclidean.penalty=1", "methods.log-euclidean"),
        ("classifiers.svm.gama=1", "'gamma'"),
        ("classifiers.svm.random_state=null", "svm.random_state"),
        ("experiments.msr.protocol.n_split=2", "'n_splits'"),
        ("experiments.mrs.retrieval=true", "'msr'"),
        ("experiments.msr.methods.leml.variants=[selected]", "'selected'.*leml.variants"),
        ("experiments.osr.protocol.pooled=true", "osr.protocol.*pooled"),
        ("seed=[1, -1]", "seed .*-1"),
        ("estimators.mine=[FgMDM]", "module:Class or file.py:Class"),
        ("estimators.mine=[{klass: 'a:B'}]", "'class'"),
        ("estimators.mine=[]", "estimators.mine"),
        ("estimators.auto=['a:B']", "estimators.auto"),
        ("estimators.mine=['a/x.py:A', 'b/x.py:B']", "estimators.mine"),
        ("experiments.msr.methods.leml.sweep.etta=[1, 2]", "'eta'"),
        ("experiments.msr.methods.leml.sweep.eta=[1, -2]", "eta=-2"),
        ("experiments.msr.methods.leml.sweep.eta=[1, 1.0]", "sweep.eta"),
        ("experiments.msr.methods.leml.sweep.eta=1", "sweep.eta"),
        ("experiments.msr.methods.leml.sweep.svm__C=[1]", "leml.sweep.* svm"),
        ("seed", "KEY=VALUE"),
        ("seed=[", "--set seed.*YAML"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(assignment, message):
    with pytest.raises(InputError, match=message):
        configured(assignment)


def test_a_file_reads_the_same_as_windows_saves_it(tmp_path):
    text = "seed: 3\nout: résultats\n"
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / "a.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        config = resolve([anchored(read_file(tmp_path / "a.yaml"), tmp_path)])
        assert (config.seed, config.out) == (3, tmp_path / "résultats")


def test_names_with_leading_zeros_stay_as_written():
    config = configured("comparison.protocol.train_groups=[01, 010, 10]")
    assert config.comparison.protocol.train_groups == ["01", "010", "10"]


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("seed: 1\nseed: 2\n")
    with pytest.raises(InputError, match=r"line 2.*'seed'"):
        read_file(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "words",
    [["run", "papr"], ["run", "--data", ""], ["run", "--set", "sead=1"], ["predict", "no.npz", "no.csv"]],
)
def test_the_command_answers_a_mistake_in_one_line_and_writes_nothing(words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_whole_number_is_a_float_only_where_it_means_the_same():
    config = configured(
        "methods.alpha-cml.penalty=2", "classifiers.svm.C=[1, 10]", "methods.log-pca.n_components=1"
    )
    found = config.methods["alpha-cml"]["penalty"], config.classifiers["svm"]["C"], config.methods["log-pca"]
    assert repr(found) == "(2.0, [1.0, 10.0], {'n_components': 1})"


def test_a_setting_of_a_users_method_reaches_the_step_that_it_names():
    config = configured(
        "estimators.mine=[{class: 'a:First', settings: {share: 1}}, 'a:Second', 'a:Third']",
        "methods.mine={share: 2, second__size: 3, depth: 4}",
    )
    steps = chain(config, config.comparison, "mine")
    assert [step.settings for step in steps] == [{"share": 2}, {"size": 3}, {"depth": 4}]


@pytest.mark.parametrize(
    "name", ["scores.csv", "model.npz", "Claims.CSV", "tables/study.csv", "connections/connections.csv"]
)
def test_data_that_a_run_would_write_over_is_refused_before_anything_is_written(name, tmp_path, capsys):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("path,label")
    before = set(tmp_path.rglob("*"))
    assert main(["run", "--data", str(tmp_path / name), "--out", str(tmp_path)]) == 2
    error = capsys.readouterr().err
    assert str(tmp_path / name) in error and "--out" in error
    assert set(tmp_path.rglob("*")) == before and (tmp_path / name).read_text() == "path,label"
