"""The classes of other libraries that take time series.

Given matrices, they run, and give a false baseline.
"""

from fnmatch import fnmatchcase

_TAKE_SERIES = (
    *("pyriemann*:*Covariances", "pyriemann*:CoSpectra", "pyriemann*:CrossSpectra", "pyriemann*:Coherences"),
    *("pyriemann*:Kernels", "pyriemann*:Xdawn", "nilearn*:ConnectivityMeasure", "mne.*:*", "braindecode*:*"),
    *("eigenmetric*:Covariances", "eigenmetric*:AutoDecoder"),
)
_TAKE_TIME_FIRST = ("nilearn*:*",)
_TAKE_ANYTHING = ("mne.*:Vectorizer", "mne.*:LinearModel")


def takes_series(path: str) -> bool:
    """Of the class ``module:Class``."""
    return not _matches(path, _TAKE_ANYTHING) and _matches(path, _TAKE_SERIES)


def takes_time_first(estimator: object) -> bool:
    """Whether it wants each series as (time, channel). Given the other order, it would run all the same."""
    return any(
        _matches(f"{cls.__module__}:{cls.__name__}", _TAKE_TIME_FIRST) for cls in type(estimator).mro()
    )


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in patterns)
