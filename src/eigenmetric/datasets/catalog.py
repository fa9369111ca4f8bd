"""The data sets that an experiment can name. Light to import; no reader may import it."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from eigenmetric.datasets.files import Files
    from eigenmetric.study import Kind


class CopySize(NamedTuple):
    """The size of the public copy, from which a job's memory and time are estimated."""

    samples: int
    """As the reader gives them, so before pictures are cut into tiles."""
    megabytes: int
    """Of the reader's result in memory."""


@dataclass(frozen=True)
class Dataset:
    """What is known of a data set without reading it."""

    reader: str
    """``module:function`` under ``eigenmetric``. It takes a path, or None, and gives a ``Study``."""
    title: str
    credit: str
    terms: str
    kind: "Kind"
    shipped: bool
    """Whether it comes with a dependency or from a rule, and so needs no file."""
    size: CopySize
    measure: str = "accuracy"
    """The one that its literature reports, or that its unequal classes call for."""
    free_to_share: bool = False
    """Whether anyone may pass its samples on, as a report does."""
    caveat: str = ""
    """What a reader must know beside its scores."""

    def files(self) -> "Files":
        """Which files the reader takes, and their checksums. Shipped sets have none."""
        return import_module(f"eigenmetric.{self.reader.partition(':')[0]}").FILES


_NO_LICENCE = "No licence was found. Use it for research, cite its authors, and do not redistribute it."

DATASETS: dict[str, Dataset] = {
    "brodatz": Dataset(
        reader="datasets.brodatz:read",
        title="Brodatz textures",
        credit="P. Brodatz, Textures: A Photographic Album for Artists and Designers, Dover, 1966.",
        terms=_NO_LICENCE,
        kind="picture",
        shipped=False,
        size=CopySize(112, 48),
    ),
    "msr_action3d": Dataset(
        reader="datasets.msr_action3d:read",
        title="MSR-Action3D skeletons",
        credit="W. Li, Z. Zhang and Z. Liu, Action recognition based on a bag of 3D points, "
        "CVPR Workshops, 2010.",
        terms=_NO_LICENCE,
        kind="skeleton",
        shipped=False,
        size=CopySize(544, 11),
    ),
    "adhd200": Dataset(
        reader="datasets.adhd200:read",
        title="ADHD-200 resting-state fMRI",
        credit="The ADHD-200 Consortium, Frontiers in Systems Neuroscience 6:62, 2012. Preprocessed by the "
        "Neuro Bureau (Bellec et al., NeuroImage 144, 2017), with the AAL atlas (Tzourio-Mazoyer et al., "
        "NeuroImage 15, 2002). Sites: Kennedy Krieger Institute, NeuroIMAGE, New York University Child Study "
        "Center, Oregon Health & Science University, Peking University, University of Pittsburgh, and "
        "Washington University in St. Louis.",
        terms="Non-commercial research only. Users are asked to register with NITRC, to name the sites "
        "whose data they use, and to acknowledge those sites' funding.",
        kind="series",
        shipped=False,
        size=CopySize(768, 136),
        measure="balanced_accuracy",
    ),
    "hdm05": Dataset(
        reader="datasets.hdm05:read",
        title="HDM05 motion capture",
        credit="M. Müller, T. Röder, M. Clausen, B. Eberhardt, B. Krüger and A. Weber, Documentation: Mocap "
        "Database HDM05, Technical Report CG-2007-2, Universität Bonn, 2007.",
        terms="Creative Commons Attribution-ShareAlike 3.0, as other projects report it.",
        kind="skeleton",
        shipped=False,
        size=CopySize(287, 55),
    ),
    "osr": Dataset(
        reader="datasets.osr:read",
        title="Outdoor Scene Recognition",
        credit="A. Oliva and A. Torralba, Modeling the shape of the scene, International Journal of Computer "
        "Vision 42(3), 2001. D. Parikh and K. Grauman, Relative attributes, ICCV, 2011.",
        terms=f"{_NO_LICENCE} The photographs belong to their owners.",
        kind="picture",
        shipped=False,
        size=CopySize(2688, 210),
    ),
    "pubfig": Dataset(
        reader="datasets.pubfig:read",
        title="PubFig faces",
        credit="N. Kumar, A. C. Berg, P. N. Belhumeur and S. K. Nayar, Attribute and simile classifiers for "
        "face verification, ICCV, 2009. Subset and features: D. Parikh and K. Grauman, Relative attributes, "
        "ICCV, 2011.",
        terms="Non-commercial use only. The photographs show real people, belong to their owners, and may "
        "not be redistributed.",
        kind="vector",
        shipped=False,
        size=CopySize(772, 13),
    ),
    "bci_iv2a": Dataset(
        reader="datasets.bci_iv2a:read",
        title="BCI Competition IV, set 2a",
        credit="C. Brunner, R. Leeb, G. Müller-Putz, A. Schlögl and G. Pfurtscheller, BCI Competition 2008: "
        "Graz data set A. Covariances by Fengzhen Tang and colleagues.",
        terms="The copy's repository has a GPL-2 text, which does not settle the terms of the recordings. "
        "Use it for research, cite its authors, and do not redistribute it.",
        kind="matrix",
        shipped=False,
        size=CopySize(5184, 21),
    ),
    "balance": Dataset(
        reader="datasets.balance:read",
        title="Balance scale",
        credit="R. S. Siegler, Three aspects of cognitive development, Cognitive Psychology 8, 1976, as "
        "in the UCI Machine Learning Repository.",
        terms="Made from its rule; no restriction.",
        kind="vector",
        shipped=True,
        size=CopySize(625, 1),
        free_to_share=True,
    ),
    "digits": Dataset(
        reader="datasets.digits:read",
        title="Handwritten digits",
        credit=(
            "E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI Machine Learning "
            "Repository, 1998, as shipped with scikit-learn."
        ),
        terms="CC BY 4.0.",
        kind="picture",
        shipped=True,
        size=CopySize(600, 1),
        caveat="We chose this data for the demo because the methods differ on it. On yours they may not.",
        free_to_share=True,
    ),
    "textures": Dataset(
        reader="datasets.textures:read",
        title="Brick, grass and gravel",
        credit="Three photographs from CC0Textures, as shipped with scikit-image.",
        terms="CC0 (public domain).",
        kind="picture",
        shipped=True,
        size=CopySize(3, 1),
        free_to_share=True,
    ),
}
