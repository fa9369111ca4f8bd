"""Learned metrics → predictions, and the saved model."""

EVALUATE = Stage(RUN, "evaluate")
ADAPT = Stage(RUN, "adapt")
SELECTIONS = []


rule evaluate:
    """Fit the classifiers under a learned metric, and label the test parts."""
    input:
        matrices=EVALUATE.reads(rules.represent.output.matrices),
        # In their place, for a method that takes series or pictures.
        raw=EVALUATE.reads(rules.raw.output.samples),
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
        side_by_side=1,
    priority: 10
    group:
        EVALUATE.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


# The name of a model holds no key, so each study has a rule of its own. That of the key `data` is `refit`.
for JOB in [job for job in RUN.jobs.values() if job.stage == "refit"]:
    REFIT, STUDY, KEY = Stage(RUN, JOB.rule), JOB.wildcards["experiment"], JOB.key
    SELECTIONS.append(OUT / f"{STUDY}/selection/selection.{KEY}.npz")

    rule:
        """Fit the best method on all of a study's samples, and save it."""
        name:
            JOB.rule
        input:
            REFIT.outdated,
            matrices=REFIT.reads(rules.represent.output.matrices),
            raw=REFIT.reads(rules.raw.output.samples),
            overview=REFIT.reads(rules.represent.output.overview),
            splits=REFIT.reads(rules.split.output.splits),
            predictions=REFIT.reads(rules.evaluate.output.predictions),
        output:
            selection=SELECTIONS[-1],
            model=update(OUT / JOB.context.get("folder", "") / "model.npz"),
            # The training samples and their ids, which model.npz does not hold.
            private=update(OUT / JOB.context.get("folder", "") / "model.private.npz"),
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


rule adapt:
    """Adapt to some held-out subjects, sessions or sites, with no labels and with a few."""
    input:
        matrices=ADAPT.reads(rules.represent.output.matrices),
        raw=ADAPT.reads(rules.raw.output.samples),
        splits=ADAPT.reads(rules.split.output.splits),
        selection=ADAPT.reads(*SELECTIONS),
    output:
        trials=OUT / "{experiment}/adaptation/adaptation.{key}.npz",
    log:
        OUT / "{experiment}/logs/adapt.{key}.log",
    params:
        command=ADAPT.command,
    threads: ADAPT.threads
    resources:
        mem_mb=ADAPT.memory(times_input=10, bytes_per_pair=24),
        runtime=ADAPT.minutes(per_megabyte=1.0),
    priority: 20
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"
