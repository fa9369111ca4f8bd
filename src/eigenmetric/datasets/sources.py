"""Where the data sets that are not shipped can be had. Light to import; no reader may import it."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class PinnedCopy:
    """A third party's public copy on GitHub, pinned to a commit, and the authors' own address."""

    repository: str
    commit: str
    folder: str
    """The part of the repository that holds the data; empty for all of it."""
    official: str
    ignored: str = "(?!)"
    """A regular expression for files that the download leaves out."""

    def address(self) -> str:
        """The commit as an archive. EIGENMETRIC_MIRROR replaces the host."""
        host = os.environ.get("EIGENMETRIC_MIRROR") or "https://github.com"
        return f"{host.rstrip('/')}/{self.repository}/archive/{self.commit}.tar.gz"


SOURCES: dict[str, PinnedCopy] = {
    "brodatz": PinnedCopy(
        "siilas/brodatz-matlab",
        "c35459237386635113b62caa91aa6222fb661980",
        "brodatz-textures/",
        official="",
    ),
    "msr_action3d": PinnedCopy(
        "skyleBrains/covMSRAction3D",
        "bf5bcefc35a6f90302f9c13e4810254af2eba90f",
        "data/",
        official="http://www.uow.edu.au/~wanqing/#MSRAction3DDatasets",
    ),
    "adhd200": PinnedCopy(
        "PercyZhai/FGM_Neighborhood",
        "8f201339a3095a2d00021ae5603efbf1d8884196",
        "Real data analysis/Data/ADHD200_AAL_TCs_filtfix/",
        official="https://www.nitrc.org/frs/?group_id=383",
    ),
    "hdm05": PinnedCopy(
        "zhangchi8620/JointLearning-HDM05",
        "b252ad65598e052c38f49490c1ac9dbadc283fd3",
        "",
        official="https://resources.mpi-inf.mpg.de/HDM05/cuts/index.html",
        # One cut has its suffix in capitals. The results in the docs are those of the other 287.
        ignored=r"\.AMC$",
    ),
    "osr": PinnedCopy(
        "jellis505/reproducingcodes",
        "07de6095470dfca62e4b6ce66575395801b34b65",
        "DATA/osr/images/",
        official="http://people.csail.mit.edu/torralba/code/spatialenvelope/",
    ),
    "pubfig": PinnedCopy(
        "Yu-ClassWork/advcvproject",
        "4e4f1852280e9aec128881f94c5fbb263253dabf",
        "relative_attributes_v2/relative_attributes/pubfig/",
        official="https://www.cc.gatech.edu/~parikh/relative_attributes/relative_attributes_v2.zip",
    ),
    "bci_iv2a": PinnedCopy(
        "sonnatang/RiemannianPLVQ",
        "fd99cfc130f39121780bfbb4698e27797436c5a2",
        "Data/BCIIV2a/",
        official="",
    ),
}
