"""A methods paragraph for a paper, written from the settings that ran, and its references."""

from collections.abc import Iterator
from typing import Any

from eigenmetric.evaluation.candidates import UNVARIED
from eigenmetric.evaluation.results import RecordedChannels
from eigenmetric.notes import counted
from eigenmetric.report.blocks import Points, Section, Text
from eigenmetric.report.study.headline import candidates
from eigenmetric.report.study.references import Citations
from eigenmetric.report.study.significance import ridge_models
from eigenmetric.report.tasks import ReportedStudy
from eigenmetric.report.wording import joined

_MOST_LISTED = 32
_TYPES = {"mag": "magnetometer", "grad": "gradiometer"}
_CLEANING = {
    "reference": "re-referenced to {}",
    "notch": "notch filtered at {} Hz",
    "resample": "resampled to {:g} Hz",
    "detrend": "detrended",
    "high_pass": "high-pass filtered at {:g} Hz",
    "low_pass": "low-pass filtered at {:g} Hz",
    "confound_strategy": "cleaned by the confound strategy “{}”",
    "scrub": "scrubbed at a framewise displacement of {:g} mm",
    "crop": "cropped to their first {} time points",
    "thin": "thinned evenly to {} time points",
    "epoch": "cut into epochs from {0[0]:g} to {0[1]:g} s of each event",
    "window": "cut into windows of {:g} s",
}


def section(study: ReportedStudy) -> Section:
    cite, version = Citations(), study.results.provenance["versions"]["eigenmetric"]
    sentences = [
        f"The analysis used eigenmetric {version}.",
        *_data(study, cite),
        *_comparison(study, cite),
        *_tests(study, cite),
    ]
    software = f"eigenmetric {version}. Metric learning on symmetric positive definite matrices (software)."
    references = Points([("", text) for text in [*cite.in_full(), software]])
    return Section("Methods", [Text(" ".join(sentences)), Section("References", [references])])


def _data(study: ReportedStudy, cite: Citations) -> Iterator[str]:
    reading: dict[str, Any] = study.experiment.info.reading | study.experiment.settled_reading
    if reading["atlas"]:
        yield f"Each scan was reduced to the series of the regions of the atlas {reading['atlas']}."
    if signals := study.experiment.signals:
        yield from _signals(signals, bool(reading["atlas"]))
    words = reading | {
        "reference": "the common average"
        if reading["reference"] == ["average"]
        else joined(reading["reference"]),
        "notch": joined(f"{one:g}" for one in reading["notch"]),
    }
    steps = [
        text.format(words[key])
        for key, text in _CLEANING.items()
        if reading[key] and reading[key] not in ("none", "auto")
    ]
    if reading["confound_columns"]:
        steps.append(f"cleaned by regressing out {joined(reading['confound_columns'])}")
    if steps:
        cleaned = reading["confound_strategy"] not in (None, "none")
        yield f"The series were {joined(steps)}{cite('abraham') if cleaned else ''}."
    if reading["high_pass"] or reading["low_pass"]:
        yield (
            "The filter was a Butterworth filter of order 5, applied forwards and backwards to each "
            "continuous segment."
        )
    if limits := reading["reject"]:
        limit = (
            joined(f"{one:g} for {kind}" for kind, one in limits.items())
            if isinstance(limits, dict)
            else f"{limits:g}"
        )
        yield f"Samples were rejected at a peak-to-peak amplitude above {limit}, in the signal's unit."
    descriptor = next(iter(study.experiment.descriptors.values()))
    if own := study.experiment.info.own_descriptor:
        yield f"Each sample was separately turned into a matrix by {joined(own)}."
    if descriptor.representation == "none":
        recipe = descriptor.sentence().replace("The samples", "the matrices", 1).removesuffix(".")
        yield f"We used {recipe}."
    else:
        shrunk = cite("ledoit") if "ledoit" in str(descriptor.shrinkage) else ""
        yield f"Each sample was described by t{descriptor.sentence()[1:-1]}{shrunk}."
    if descriptor.bands:
        yield (
            "The bands were extracted by Butterworth filters of order 4, applied forwards and backwards "
            "before the signals were cut into samples."
        )
    if removed := study.examination.removed:
        yield (
            f"The matrix logarithms were adjusted for {joined(removed)} by a linear regression, fitted on "
            "each training set without the labels."
        )


def _signals(signals: RecordedChannels, are_regions: bool) -> Iterator[str]:
    kinds = f"{joined(_TYPES.get(kind, kind.upper()) for kind in signals.types)} " if signals.types else ""
    used = counted(len(signals.names), "region" if are_regions else f"{kinds}channel")
    is_listed = len(signals.names) <= _MOST_LISTED and not all(name.isdigit() for name in signals.names)
    names = f" ({', '.join(signals.names)})" if is_listed else ""
    rate = signals.sampling_rate
    timing = (
        "" if not rate else f", at {rate:g} Hz" if rate > 5 else f", with a repetition time of {1 / rate:g} s"
    )
    yield f"We used {used}{names}{timing}."
    if signals.has_interpolated:
        yield "Bad channels were interpolated with MNE-Python."


def _comparison(study: ReportedStudy, cite: Citations) -> Iterator[str]:
    yield f"In all, {study.design_sentence}"
    yield f"The folds held out {study.examination.scope.held_out}."
    classifiers: dict[str, list[str]] = {}
    for candidate in study.scoreboard.candidates:
        if candidate.variant == UNVARIED:
            last = (
                [study.results.classifier_title(candidate.classifier)]
                if candidate.classifier != candidate.method
                else []
            )
            classifiers.setdefault(candidate.method, []).extend(last)
    methods = [
        study.results.method_title(method)
        + cite(*study.results.methods[method].cites)
        + (f" with {' or '.join(names)}" if names else "")
        for method, names in classifiers.items()
    ]
    yield f"We {'compared' if len(methods) > 1 else 'used'} {'; '.join(methods)}."
    if raw := [
        study.results.method_title(one) for one in classifiers if study.results.methods[one].takes_raw
    ]:
        yield f"{joined(raw)} used the raw samples instead of their matrices."
    yield "All fitting and tuning used only the training sets."
    if domain := study.experiment.domain:
        yield (
            f"Each method on matrices was also scored after aligning each {domain} to a common "
            f"reference{cite('zanini')}, which used the test samples but not their labels."
        )
    reported = f"We report the {study.scorer.title} of {study.results.phrase(study.statistics.model)}"
    if study.statistics.n_candidates > 1:
        yield (
            f"{reported}, the best of {candidates(study)}, corrected for that choice by resampling the "
            f"held-out predictions{cite('tsamardinos')}."
        )
    else:
        yield reported + (", chosen on the training set alone." if study.is_chosen_in_training else ".")


def _tests(study: ReportedStudy, cite: Citations) -> Iterator[str]:
    examination = study.examination
    if examination.covariate_checks:
        found = joined(one.name for one in examination.covariate_checks if one.predicts) or "none"
        yield (
            f"We checked {counted(len(examination.covariate_checks), 'covariate')} for confounding; "
            f"{found} predicted the label."
        )
    if excused := [one.name for one in examination.covariate_checks if one.predicts and one.excused]:
        yield f"We did not count {joined(excused)} as confounding."
    if test := examination.chance:
        drawn = f" on {test.n_samples:,} of the samples" if test.n_samples < len(examination.ids) else ""
        yield (
            f"We tested against chance by {len(test.shuffled):,} permutations of the labels{drawn}, "
            f"exchanging {test.scheme}{cite('ojala', 'winkler')}. The statistic was the best "
            "cross-validated score of "
            f"{ridge_models(test)}{', after alignment' if study.experiment.domain else ''}."
        )
    if n_anomalous := int(examination.anomalies.is_anomalous.sum()):
        yield f"The tests left out {counted(n_anomalous, 'anomalous sample')}."
    if examination.connections:
        yield (
            "The matrices were mapped to the tangent space at their mean, in the channels' own coordinates, "
            "and each entry was correlated with the label. The p-values were corrected for the family-wise "
            "error rate using the largest correlation of each permutation."
        )
    if examination.networks:
        yield "The mean entry of each pair of networks was tested in the same way."
