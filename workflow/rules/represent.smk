"""A study → matrices, their splits, and the distances that splits share."""

REPRESENT = Stage(RUN, "represent")
RAW = Stage(RUN, "raw")
SPLIT = Stage(RUN, "split")
DISTANCES = Stage(RUN, "distances")


rule represent:
    """Describe each sample, as an SPD matrix with its spectrum or as a vector."""
    input:
        study=REPRESENT.reads(rules.read.output.study),
        # A descriptor of the user's own.
        code=REPRESENT.raw("code"),
    output:
        matrices=OUT / "{data}/matrices/{representation}.{key}.npz",
        # Its table, and a few examples.
        overview=OUT / "{data}/overviews/{representation}.{key}.npz",
    log:
        OUT / "{data}/logs/represent.{representation}.{key}.log",
    params:
        command=REPRESENT.command,
        source=REPRESENT.context("source"),
    threads: REPRESENT.threads
    resources:
        mem_mb=REPRESENT.memory(times_input=8),
        runtime=REPRESENT.minutes(per_megabyte=0.1),
        side_by_side=1,
    priority: 40
    group:
        REPRESENT.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --source {params.source:q} --log {log:q}"


rule raw:
    """Set the series or pictures apart, for the methods and tests that take those."""
    input:
        study=RAW.reads(rules.read.output.study),
    output:
        samples=OUT / "{data}/samples/raw.{key}.npz",
    log:
        OUT / "{data}/logs/raw.{key}.log",
    params:
        command=RAW.command,
    resources:
        mem_mb=RAW.memory(times_input=4),
        runtime=RAW.minutes(per_megabyte=0.02),
        side_by_side=1,
    priority: 40
    group:
        RAW.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


rule split:
    """Divide the samples into tasks, and those into training and test parts."""
    input:
        matrices=SPLIT.reads(rules.represent.output.matrices),
    output:
        # {name} is the representation.
        splits=OUT / "{experiment}/splits/{name}.{key}.npz",
    log:
        OUT / "{experiment}/logs/split.{name}.{key}.log",
    params:
        command=SPLIT.command,
    threads: SPLIT.threads
    resources:
        mem_mb=SPLIT.memory(times_input=3),
        runtime=SPLIT.minutes(per_megabyte=0.02),
        side_by_side=1,
    priority: 40
    group:
        SPLIT.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


rule distances:
    """Measure all distances under a costly metric, once for all splits."""
    input:
        matrices=DISTANCES.reads(rules.represent.output.matrices),
    output:
        distances=OUT / "{data}/distances/{name}.{key}.npz",
    log:
        OUT / "{data}/logs/distances.{name}.{key}.log",
    params:
        command=DISTANCES.command,
    threads: DISTANCES.threads
    resources:
        mem_mb=DISTANCES.memory(times_input=4, bytes_per_pair=24),
        runtime=DISTANCES.minutes(per_megabyte=1.0),
        side_by_side=1,
    priority: 30
    group:
        DISTANCES.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"
