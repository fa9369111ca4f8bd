rule mine:
    """Mine the triplets of a batch of training parts."""
    input:
        splits=RUN.inputs("mine", "splits"),
        representations=RUN.inputs("mine", "representations"),
    output:
        RUN.outputs("mine"),
    log:
        RUN.log("mine"),
    params:
        command=RUN.command("mine"),
    threads: RUN.threads("mine")
    resources:
        mem_mb=RUN.memory("mine"),
        runtime=RUN.minutes("mine"),
    priority: 30
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"
