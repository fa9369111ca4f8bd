"""Some fMRI scans → the time series of their regions."""

from pathlib import Path
from typing import Any

from eigenmetric.geometry.parallel import serial_blas
from eigenmetric.io.file_data import SampleFile
from eigenmetric.io.fmri.atlas import read_atlas
from eigenmetric.io.fmri.scans import extract
from eigenmetric.io.log import ReadLog
from eigenmetric.io.settings import Reading
from eigenmetric.storage.objects import write_object


@serial_blas()
def run(
    scans: list[Path],
    atlas: Path,
    regions: Path,
    *,
    samples: list[str],
    reading: dict[str, Any],
) -> None:
    """``samples`` names the scans."""
    settings, image, found = Reading(**reading, atlas=atlas), read_atlas(atlas), {}
    log = ReadLog()
    for sample, scan in zip(samples, scans, strict=True):
        with log.collecting():
            found[sample] = extract(SampleFile(scan), settings, image)
    log.raise_errors("The scans")
    write_object(regions, "regions", found)
