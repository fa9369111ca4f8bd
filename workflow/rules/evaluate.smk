"""Learned metrics → predictions, and the saved model."""

EVALUATE = Stage(RUN, "evaluate")
REFIT = Stage(RUN, "refit")


rule evaluate:
    """Fit the classifiers under a learned metric, and label the test parts."""
    input:
        matrices=EVALUATE.reads(rules.represent.output.matrices),
        splits=EVALUATE.reads(rules.split.output.splits),
        # A method has at most one of these three. That of a user is fitted here, from its code.
        models=EVALUATE.reads(rules.learn.output.models),
        distances=EVALUATE.reads(rules.distances.output.distances),
        code=EVALUATE.raw("code"),
    output:
        predictions=OUT / "{experiment}/predictions/{name}.{key}.npz",
    log:
        OUT / "{experiment}/logs/evaluate.{name}.{key}.log",
    params:
        command=EVALUATE.command,
    threads: EVALUATE.threads
    resources:
        mem_mb=EVALUATE.memory(times_input=6, bytes_per_pair=12),
        runtime=EVALUATE.minutes(per_megabyte=0.5),
    priority: 10
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


if REFIT.jobs:
    STUDY, KEY = REFIT.only.wildcards["experiment"], REFIT.only.key

    rule refit:
        """Fit the best method on all of a study's samples, and save it."""
        input:
            REFIT.outdated,
            matrices=REFIT.reads(rules.represent.output.matrices),
            overview=REFIT.reads(rules.represent.output.overview),
            splits=REFIT.reads(rules.split.output.splits),
            predictions=REFIT.reads(rules.evaluate.output.predictions),
        output:
            selection=OUT / f"{STUDY}/selection/selection.{KEY}.npz",
            model=update(OUT / "model.npz"),
        log:
            OUT / f"{STUDY}/logs/refit.{KEY}.log",
        params:
            command=REFIT.command,
        threads: REFIT.threads
        resources:
            mem_mb=REFIT.memory(times_input=10, bytes_per_pair=24),
            runtime=REFIT.minutes(per_megabyte=0.5),
        priority: 10
        conda:
            "../../envs/eigenmetric.yaml"
        shell:
            "{params.command} --log {log:q}"
