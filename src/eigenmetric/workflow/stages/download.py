"""The address of a known data set → its files as one archive."""

from pathlib import Path

from eigenmetric.datasets.download import download


def run(archive: Path, *, dataset: str) -> None:
    download(dataset, archive)
