"""Training parts → triplets → learned metrics.

{name} is the method, followed by what tells its jobs apart: a value of a sweep, a seed or a batch.
"""

MINE = Stage(RUN, "mine")
LEARN = Stage(RUN, "learn")


rule mine:
    """Mine the triplets of each training part, for a method that learns from them."""
    input:
        matrices=MINE.reads(rules.represent.output.matrices),
        splits=MINE.reads(rules.split.output.splits),
    output:
        triplets=OUT / "{experiment}/triplets/{name}.{key}.npz",
    log:
        OUT / "{experiment}/logs/mine.{name}.{key}.log",
    params:
        command=MINE.command,
    threads: MINE.threads
    resources:
        mem_mb=MINE.memory(times_input=6),
        runtime=MINE.minutes(per_megabyte=0.2),
        side_by_side=1,
    priority: 30
    group:
        MINE.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


rule learn:
    """Fit a method's learners on each training part."""
    input:
        matrices=LEARN.reads(rules.represent.output.matrices),
        splits=LEARN.reads(rules.split.output.splits),
        triplets=LEARN.reads(rules.mine.output.triplets),
    output:
        models=OUT / "{experiment}/models/{name}.{key}.npz",
    log:
        OUT / "{experiment}/logs/learn.{name}.{key}.log",
    params:
        command=LEARN.command,
    threads: LEARN.threads
    resources:
        mem_mb=LEARN.memory(times_input=10),
        runtime=LEARN.minutes(per_megabyte=1.0),
        side_by_side=1,
    priority: 20
    group:
        LEARN.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"
