rule evaluate:
    """Fit the classifiers under a learned metric, and label the test parts."""
    input:
        splits=RUN.inputs("evaluate", "splits"),
        representations=RUN.inputs("evaluate", "representations"),
        models=RUN.inputs("evaluate", "models"),
        distances=RUN.inputs("evaluate", "distances"),
    output:
        RUN.outputs("evaluate"),
    log:
        RUN.log("evaluate"),
    params:
        command=RUN.command("evaluate"),
    threads: RUN.threads("evaluate")
    resources:
        mem_mb=RUN.memory("evaluate"),
        runtime=RUN.minutes("evaluate"),
    priority: 10
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"


if RUN.has("refit"):

    rule refit:
        """Fit the best method on all of a researcher's samples, and save it."""
        input:
            RUN.inputs("refit"),
        output:
            RUN.outputs("refit"),
        log:
            RUN.log("refit"),
        params:
            command=RUN.command("refit"),
        threads: RUN.threads("refit")
        resources:
            mem_mb=RUN.memory("refit"),
            runtime=RUN.minutes("refit"),
        priority: 10
        conda:
            "../../envs/eigenmetric.yaml"
        shell:
            "{params.command}"
