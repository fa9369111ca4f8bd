rule summarise:
    """Write the scores, the claims and the provenance."""
    input:
        RUN.inputs("summarise"),
    output:
        RUN.outputs("summarise"),
    log:
        RUN.log("summarise"),
    params:
        command=RUN.command("summarise"),
    threads: RUN.threads("summarise")
    resources:
        mem_mb=RUN.memory("summarise"),
        runtime=RUN.minutes("summarise"),
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"


rule report:
    """Write the report, with its tables and figures."""
    input:
        RUN.inputs("report"),
    output:
        RUN.outputs("report"),
    log:
        RUN.log("report"),
    params:
        command=RUN.command("report"),
    threads: RUN.threads("report")
    resources:
        mem_mb=RUN.memory("report"),
        runtime=RUN.minutes("report"),
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"
