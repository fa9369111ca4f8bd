"""The experiments and methods of ``paper`` and ``full``, by the part that they play in the report."""

from eigenmetric.evaluation.candidates import Candidate
from eigenmetric.papers.published import DIRECT, GUARDED, REPAIRED, SETUPS

PAIRS, TEXTURES = "brodatz-pairs", "brodatz-all"
RECIPE_GRIDS = {"msr-recipes": "Odd subjects train", "msr-recipes-subjects": "Other training subjects"}
OTHER_RECIPES = ["brodatz-resized", "brodatz-resized-pairs", *RECIPE_GRIDS]
"""Experiments that show how much the features matter. They have a section of their own."""
EXPERIMENTS = [
    *SETUPS,
    *("brodatz-pairs-cv", "msr-subjects", "hdm05-actors", "adhd-sites", "balance"),
    *OTHER_RECIPES,
]
"""In the order in which they are shown."""

AUTO = Candidate("auto")
OUR_METHODS = ["auto", "spectral", "class-alpha", "ck-log", "lmnn-log"]
"""What neither paper has."""
OVERVIEW = {
    classifier: [
        *(Candidate(method, classifier) for method in ("alpha-cml", "alpha-nn", "spectral", "auto")),
        *([Candidate("class-alpha", "class-alpha")] if classifier == "knn1" else []),
        Candidate("tangent", "logistic"),
    ]
    for classifier in ("knn1", "svm")
}
"""The candidates that are set against no learning, by the classifier of that baseline."""
SOLVERS = {
    "Algorithm 1": GUARDED,
    "P3 minimised directly": DIRECT,
    "The soft-neighbour loss (ours)": REPAIRED._replace(variant="best-step"),
}
"""The runs that measure each of their steps. The first takes the very steps of α-CML."""
FLAT_TWINS = {"ck-mmc": "mmc", "ck-lmnn": "lmnn"}
LOG_VECTOR_TWINS = Candidate("ck-log"), Candidate("lmnn-log")
RETRIEVAL_MEASURES = ["accuracy", "precision_at_5", "mean_average_precision"]
