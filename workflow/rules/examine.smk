"""A researcher's matrices → what can be said of the effect, whichever methods are compared."""

EXAMINE = Stage(RUN, "examine")


rule examine:
    """Look for confounds and leaks, test the labels against chance, and test each connection."""
    input:
        matrices=EXAMINE.reads(rules.represent.output.matrices),
        raw=EXAMINE.reads(rules.raw.output.samples),
        overview=EXAMINE.reads(rules.represent.output.overview),
        splits=EXAMINE.reads(rules.split.output.splits),
    output:
        examination=OUT / "{experiment}/examination/examination.{key}.npz",
    log:
        OUT / "{experiment}/logs/examine.{key}.log",
    params:
        command=EXAMINE.command,
    threads: EXAMINE.threads
    resources:
        mem_mb=EXAMINE.memory(times_input=8),
        runtime=EXAMINE.minutes(per_megabyte=0.2),
        side_by_side=1,
    priority: 30
    group:
        EXAMINE.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"
