rule ingest:
    """Read the raw files of a known data set."""
    output:
        RUN.outputs("ingest"),
    log:
        RUN.log("ingest"),
    params:
        command=RUN.command("ingest"),
    threads: RUN.threads("ingest")
    resources:
        mem_mb=RUN.memory("ingest"),
        runtime=RUN.minutes("ingest"),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"


rule extract:
    """Average one fMRI scan over the regions of an atlas."""
    output:
        RUN.outputs("extract"),
    log:
        RUN.log("extract"),
    params:
        command=RUN.command("extract"),
    threads: RUN.threads("extract")
    resources:
        mem_mb=RUN.memory("extract"),
        runtime=RUN.minutes("extract"),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"


rule read:
    """Read a researcher's own files."""
    input:
        regions=RUN.inputs("read", "regions"),
    output:
        RUN.outputs("read"),
    log:
        RUN.log("read"),
    params:
        command=RUN.command("read"),
    threads: RUN.threads("read")
    resources:
        mem_mb=RUN.memory("read"),
        runtime=RUN.minutes("read"),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command}"
