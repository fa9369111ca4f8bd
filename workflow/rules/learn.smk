rule learn:
    """Fit one method on a batch of training parts."""
    input:
        splits=RUN.inputs("learn", "splits"),
        representations=RUN.inputs("learn", "representations"),
        triplets=RUN.inputs("learn", "triplets"),
    output:
        RUN.outputs("learn"),
    log:
        RUN.log("learn"),
    params:
        command=RUN.command("learn"),
    threads: RUN.threads("learn")
    resources:
        mem_mb=RUN.memory("learn"),
        runtime=RUN.minutes("learn"),
    priority: 20
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"
