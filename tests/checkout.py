"""A copy of the project with two tiny made-up data sets, to change and to run as a user would."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml
from tiny_copies import pack, picture, skeleton

ROOT = Path(__file__).parents[1]
PARTS = (
    "Snakefile",
    "README.md",
    "LICENSE",
    "pyproject.toml",
    "hatch_build.py",
    "config",
    "envs",
    "profiles",
    "src",
    "workflow",
)

CONFIG = {
    "run": ["moves", "tiles"],
    "data_dir": "data",
    "methods": {"powered": {"floor": 0.5}},
    "representations": {
        "msr_action3d": {"small": {"features": "positions", "ridge": 0.1}},
        "brodatz": {"small": {"features": "gradients", "tile_size": 8, "ridge": 0.1}},
    },
    "experiments": {
        "moves": {
            "dataset": "msr_action3d",
            "representations": ["small"],
            "protocol": {"kind": "folds", "n_splits": 3},
            "methods": {"log-euclidean": {"classifiers": ["knn1"]}, "powered": {"classifiers": ["knn3"]}},
        },
        "tiles": {
            "dataset": "brodatz",
            "representations": ["small"],
            "protocol": {"kind": "folds", "n_splits": 3},
            "methods": {"log-euclidean": {"classifiers": ["knn1"]}},
        },
    },
}

LEARNER = '''
"""A method that the tests can change, hold up and break."""

import os
import time
from pathlib import Path

import numpy as np

from eigenmetric.estimators.metric_learning.base import MatrixLearner
from eigenmetric.estimators.exponent import EXPONENT


class Powered(MatrixLearner):
    def __init__(self, floor: float = 0.0, input: str = "spd", output: str = "spd"):
        self.floor, self.input, self.output = floor, input, output

    def fit(self, X, y, groups=None):
        spectra, _, _ = self._training_data(X, y, groups)
        if "BREAK" in os.environ:
            raise ZeroDivisionError("the learner broke")
        if "HOLD" in os.environ:
            Path(os.environ["HOLD"]).write_text(str(os.getpid()))
            time.sleep(600)
        self.weights_ = self.floor + np.linspace(0, 1, spectra.d) ** EXPONENT
        return self

    def _map(self, spectra):
        return spectra.compose(self.weights_ * spectra.log_values)
'''

OWN_LEARNER = '''
import os

import numpy as np
from helper import SHARE


class Shrink:
    """Not even a scikit-learn estimator."""

    def __init__(self, share=SHARE):
        self.share = share

    def fit(self, X, y):
        if "BREAK" in os.environ:
            raise ZeroDivisionError("it broke")
        self.target_ = X.mean(axis=0)

    def transform(self, X):
        assert type(X) is np.ndarray
        return (1 - self.share) * X + self.share * self.target_
'''


def copy_project(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for part in PARTS:
        (shutil.copytree if (ROOT / part).is_dir() else shutil.copy2)(ROOT / part, folder / part)
    return folder


@dataclass
class Outcome:
    status: int
    text: str

    @property
    def done(self):
        """The labels of the jobs that ran to their end."""
        return set(re.findall(r"Done: (.+?) \(\d+ s\)", self.text))

    @property
    def waiting(self):
        """By label, why a dry run would run each job."""
        return dict(re.findall(r"^  ([a-z][^:\n]*): (.*)$", self.text, re.MULTILINE))


class Checkout:
    """`front` is "command" for `eigenmetric run`, or "snakemake". Each has an output folder of its name."""

    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder):
        self = cls(copy_project(folder))
        names = [f"a0{action}_s0{subject}_e01" for action in (1, 2, 3) for subject in range(1, 9)]
        skeletons = {f"{name}_skeleton3D.txt": skeleton(seed) for seed, name in enumerate(names)}
        pack(skeletons, folder / "data/msr_action3d")
        pack({f"D{number}.gif": picture(number, "GIF") for number in (1, 2, 3)}, folder / "data/brodatz")
        self.write("tiny.yaml", yaml.safe_dump(CONFIG))
        self.write("src/eigenmetric/estimators/exponent.py", "EXPONENT = 1\n")
        self.add_method("powered")
        return self

    def copy(self, folder):
        return Checkout(shutil.copytree(self.folder, folder))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def configure(self, key, value):
        config = section = yaml.safe_load((self.folder / "tiny.yaml").read_text())
        *parents, last = key.split(".")
        for parent in parents:
            section = section.setdefault(parent, {})
        section[last] = value
        self.write("tiny.yaml", yaml.safe_dump(config))

    def add_method(self, name):
        self.write(f"src/eigenmetric/estimators/{name}.py", LEARNER)
        line = f'    "{name}": Method("{name}", "estimators.{name}:Powered"),\n'
        self.edit("src/eigenmetric/model/methods.py", "\nMETHODS = {\n", "\nMETHODS = {\n" + line)
        line = f'    "{name}": "eigenmetric.estimators.{name}:Powered",\n'
        self.edit("src/eigenmetric/storage/class_table.py", "    # Estimators\n", "    # Estimators\n" + line)

    def add_estimator(self, experiment):
        """The user's method `mine`, in two files of its own."""
        self.write("mine/learner.py", OWN_LEARNER)
        self.write("mine/helper.py", "SHARE = 0.1\n")
        self.configure("estimators.mine", ["mine/learner.py:Shrink"])
        self.configure(f"experiments.{experiment}.methods.mine", {"classifiers": ["knn3"]})

    def start(self, front, *extra, env=None, **options):
        words = {
            "command": ["eigenmetric", "run", "tiny.yaml", "--out", front, "--", "--cores", "2"],
            "snakemake": [
                "snakemake",
                "--configfile",
                "tiny.yaml",
                "--config",
                f"out={front}",
                "--cores",
                "2",
            ],
        }[front]
        return self.python("-m", *words, *extra, env=env, **options)

    def python(self, *words, env=None, **options):
        path = os.pathsep.join(str(self.folder / part) for part in ("src", "site"))
        return subprocess.Popen(
            [sys.executable, "-P", *words],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": path} | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, front, *extra, **options):
        return finish(self.start(front, *extra, **options))

    def succeed(self, front, *extra, **options):
        outcome = self.run(front, *extra, **options)
        assert outcome.status == 0, outcome.text
        return outcome

    def results(self, front):
        """The scores and each sample's prediction."""
        out = self.folder / front
        names = yaml.safe_load((self.folder / "tiny.yaml").read_text())["run"]
        return [(out / name).read_text() for name in ["scores.csv", *(f"{n}/predictions.csv" for n in names)]]

    def results_from_nothing(self):
        shutil.rmtree(self.folder / "from-nothing", ignore_errors=True)
        outcome = finish(self.python(str(ROOT / "tests/by_hand.py")))
        assert outcome.status == 0, outcome.text
        return self.results("from-nothing")


def finish(process):
    try:
        text = process.communicate(timeout=600)[0]
    finally:
        process.kill()
    return Outcome(process.returncode, text)
