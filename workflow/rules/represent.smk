rule represent:
    """Describe each sample, as an SPD matrix with its spectrum or as a vector."""
    input:
        samples=RUN.inputs("represent", "samples"),
    output:
        RUN.outputs("represent"),
    log:
        RUN.log("represent"),
    params:
        command=RUN.command("represent"),
    threads: RUN.threads("represent")
    resources:
        mem_mb=RUN.memory("represent"),
        runtime=RUN.minutes("represent"),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"


rule split:
    """Divide the samples into tasks, and those into training and test parts."""
    input:
        representations=RUN.inputs("split", "representations"),
    output:
        RUN.outputs("split"),
    log:
        RUN.log("split"),
    params:
        command=RUN.command("split"),
    threads: RUN.threads("split")
    resources:
        mem_mb=RUN.memory("split"),
        runtime=RUN.minutes("split"),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"


rule measure:
    """Measure all distances under a costly metric, once for all splits."""
    input:
        representations=RUN.inputs("measure", "representations"),
    output:
        RUN.outputs("measure"),
    log:
        RUN.log("measure"),
    params:
        command=RUN.command("measure"),
    threads: RUN.threads("measure")
    resources:
        mem_mb=RUN.memory("measure"),
        runtime=RUN.minutes("measure"),
    priority: 30
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"
