"""A made-up session whose truth is known, and writers for the formats that no library here writes."""

import struct

import edfio
import mne
import numpy as np

RATE, NAMES = 100, ["C3", "Cz", "C4", "Pz"]
ONSETS, CUES = 2 + 3 * np.arange(8), ["left", "right"] * 4
EPOCHS = {"events": ["left", "right"], "epoch": [0, 0.99]}
EXACT = {"shrinkage": "none"}


def session(seed=0):
    """(4, 2800) µV with a deviation of 10. For a second, left makes C3 five times as strong, and right C4."""
    values = 10 * np.random.default_rng(seed).normal(size=(4, 28 * RATE))
    for onset, cue in zip(ONSETS, CUES, strict=True):
        values[2 * (cue == "right"), onset * RATE : (onset + 1) * RATE] *= 5
    return values


def assert_right(study, unit=1e-6, cues=CUES):
    """Each epoch lies on its trial, has its label, and is in the right unit."""
    assert study.y.tolist() == cues
    deviations = np.sqrt(np.einsum("nii->ni", study.X)) / unit
    expected = [[50, 10, 10, 10] if cue == "left" else [10, 10, 50, 10] for cue in cues]
    np.testing.assert_allclose(deviations, expected, rtol=0.3)


def raw_of(values, names=NAMES, types="eeg", cued=True):
    raw = mne.io.RawArray(values, mne.create_info(names, RATE, types), verbose="error")
    return raw.set_annotations(mne.Annotations(ONSETS, 0, CUES)) if cued else raw


def fif(path, raw):
    raw.save(path, fmt="double", overwrite=True, verbose="error")
    return path


def edf(path, values, names=NAMES, unit="uV", notes=None, further=()):
    """``notes`` are (onset, duration, text); by default the cues."""
    notes = [(onset, None, cue) for onset, cue in zip(ONSETS, CUES, strict=True)] if notes is None else notes
    signals = [
        edfio.EdfSignal(one, RATE, label=name, physical_dimension=unit)
        for one, name in zip(values, names, strict=True)
    ]
    annotations = [edfio.EdfAnnotation(float(onset), *rest) for onset, *rest in notes]
    path.parent.mkdir(parents=True, exist_ok=True)
    edfio.Edf([*signals, *further], annotations=annotations).write(path)
    return path


def patched(path, old, new):
    assert old in path.read_bytes() and len(old) == len(new)
    path.write_bytes(path.read_bytes().replace(old, new))
    return path


def gdf(path, values, unit, events):
    """Version 1.25, in 16 bits for ±1,000. ``events`` are (time point, code)."""
    n = len(values)
    top = (
        b"GDF 1.25"
        + b"X X".ljust(160)
        + b"2020010109000000"
        + struct.pack("<q44xqIII", 256 * (n + 1), 1, values.shape[1] // RATE, 1, n)
    )
    fields = [b"".join(name.encode().ljust(16) for name in NAMES), b" " * 80 * n, unit.ljust(8) * n]
    fields += [
        struct.pack(form, value) * n
        for form, value in (("<d", -1e3), ("<d", 1e3), ("<q", -32000), ("<q", 32000))
    ]
    fields += [b" " * 80 * n, struct.pack("<i", values.shape[1]) * n, struct.pack("<i", 3) * n, b" " * 32 * n]
    points, codes = np.transpose(events)
    table = (
        b"\x01"
        + RATE.to_bytes(3, "little")
        + struct.pack("<I", len(codes))
        + (points + 1).astype("<u4").tobytes()
        + codes.astype("<u2").tobytes()
    )
    path.write_bytes(top + b"".join(fields) + (32 * values).round().astype("<i2").tobytes() + table)
    return path


def xdf(path, values, times, markers):
    """A stream of EEG in microvolts at these ``times``, and one of ``markers``, which are (time, text)."""

    def chunk(tag, content):
        return b"\x04" + struct.pack("<IH", len(content) + 2, tag) + content

    def stream(number, kind, count, rate, form, desc, samples):
        fields = {
            "name": kind,
            "type": kind,
            "channel_count": count,
            "nominal_srate": rate,
            "channel_format": form,
            "desc": desc,
        }
        head, key = (
            "".join(f"<{tag}>{text}</{tag}>" for tag, text in fields.items()),
            struct.pack("<I", number),
        )
        body = (
            b"\x04"
            + struct.pack("<I", len(samples))
            + b"".join(b"\x08" + struct.pack("<d", at) + one for at, one in samples)
        )
        return (
            chunk(2, key + f"<info>{head}</info>".encode())
            + chunk(3, key + body)
            + chunk(6, key + b"<info><a>1</a></info>")
        )

    channels = "".join(f"<channel><label>{name}</label><unit>microvolts</unit></channel>" for name in NAMES)
    signal = [(at, one.astype("<f4").tobytes()) for at, one in zip(times, values.T, strict=True)]
    texts = [(at, bytes([1, len(text)]) + text.encode()) for at, text in markers]
    path.write_bytes(
        b"XDF:"
        + chunk(1, b"<info><version>1.0</version></info>")
        + stream(1, "Markers", 1, 0, "string", "", texts)
        + stream(2, "EEG", 4, RATE, "float32", f"<channels>{channels}</channels>", signal)
    )
    return path
