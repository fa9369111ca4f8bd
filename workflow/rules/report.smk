"""Predictions → tables → the page.

Files with a fixed name are marked `update`, so that those of an earlier run stay until the new ones are whole.
"""

SUMMARISE = Stage(RUN, "summarise")
REPORT = Stage(RUN, "report")
# The experiments on the researcher's own data.
STUDIES = [job.wildcards["experiment"] for job in EXAMINE.jobs]


rule summarise:
    """Score the predictions, judge the published claims, and record the provenance."""
    input:
        SUMMARISE.outdated,
        splits=SUMMARISE.reads(rules.split.output.splits),
        overviews=SUMMARISE.reads(rules.represent.output.overview),
        predictions=SUMMARISE.reads(rules.evaluate.output.predictions),
        selections=SUMMARISE.reads(*SELECTIONS),
        trials=SUMMARISE.reads(rules.adapt.output.trials),
        examinations=SUMMARISE.reads(rules.examine.output.examination),
    output:
        # All the tables in one file.
        summary=OUT / f".state/summary.{SUMMARISE.only.key}.npz",
        scores=update(report(OUT / "scores.csv", category="Tables")),
        claims=update(report(OUT / "claims.csv", category="Tables")),
        provenance=update(report(OUT / "provenance.json", category="Tables")),
        benchmark_table=[update(report(OUT / "benchmark.csv", category="Tables"))] if RUN.is_benchmark else [],
        curve_tables=[update(report(OUT / name / "learning-curve.csv", category="Tables")) for name in RUN.with_curves],
        prediction_tables=[update(OUT / name / "predictions.csv") for name in RUN.experiments],
        timing_tables=[update(OUT / name / "timings.csv") for name in RUN.experiments],
        chance=[update(report(OUT / name / "chance.csv", category="Tables")) for name in STUDIES],
        connections=[update(report(OUT / name / "connections.csv", category="Tables")) for name in STUDIES],
        networks=[update(report(OUT / name / "networks.csv", category="Tables")) for name in STUDIES],
        finding=[update(report(OUT / name / "finding.json", category="Tables")) for name in STUDIES],
    log:
        OUT / f"logs/summarise.{SUMMARISE.only.key}.log",
    params:
        command=SUMMARISE.command,
    resources:
        mem_mb=SUMMARISE.memory(times_input=8),
        runtime=SUMMARISE.minutes(per_megabyte=0.1),
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


rule report:
    """Write the page. Its tables and figures go beside it, into tables/ and figures/."""
    input:
        REPORT.outdated,
        summary=REPORT.reads(rules.summarise.output.summary),
    output:
        page=update(report(OUT / "report.html", category="Report")),
        # The last lines on the terminal.
        closing=OUT / f".state/report.{REPORT.only.key}.txt",
    log:
        OUT / f"logs/report.{REPORT.only.key}.log",
    params:
        command=REPORT.command,
    resources:
        mem_mb=REPORT.memory(times_input=40),
        runtime=REPORT.minutes(per_megabyte=1.0),
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"
