"""Raw files → a study."""

DOWNLOAD = Stage(RUN, "download")
EXTRACT = Stage(RUN, "extract")
READ = Stage(RUN, "read")


if DOWNLOAD.jobs:

    rule download:
        """Fetch a data set that is neither in `data_dir` nor in the cache, and check it."""
        output:
            archive=update(cache_folder().absolute() / "{dataset}.zip"),
        log:
            OUT / "logs/download.{dataset}.log",
        params:
            command=DOWNLOAD.command,
        priority: 50
        wildcard_constraints:
            dataset="|".join(job.wildcards["dataset"] for job in DOWNLOAD.jobs),
        localrule: True
        conda:
            "../../envs/eigenmetric.yaml"
        shell:
            "{params.command} --log {log:q}"


rule extract:
    """Average some fMRI scans over the regions of an atlas. {sample} is the first."""
    input:
        # Found beside the scans.
        EXTRACT.raw("sidecars"),
        scans=EXTRACT.raw("scans"),
        atlas=EXTRACT.raw("atlas"),
    output:
        regions=OUT / "datasets/scans/regions/{sample}.{key}.npz",
    log:
        OUT / "datasets/scans/logs/{sample}.{key}.log",
    params:
        command=EXTRACT.command,
    resources:
        # Scans are streamed, so their size hardly counts.
        mem_mb=EXTRACT.memory(times_input=0.1),
        runtime=EXTRACT.minutes(per_megabyte=0.05),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"


rule read:
    """Read a public data set, or the file or folder that the config key `data` names."""
    input:
        # The files that a sample sheet lists.
        READ.raw("listed"),
        data=READ.raw("data"),
        atlas=READ.raw("atlas"),
        regions=READ.reads(rules.extract.output.regions),
    output:
        # {data} is datasets/NAME, or the experiment of the researcher's own file.
        study=OUT / "{data}/samples/study.{key}.npz",
    log:
        OUT / "{data}/logs/read.{key}.log",
    params:
        command=READ.command,
    resources:
        mem_mb=READ.memory(times_input=6, streamed=True),
        runtime=READ.minutes(per_megabyte=0.05),
        side_by_side=1,
    priority: 40
    group:
        READ.group
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.command} --log {log:q}"
