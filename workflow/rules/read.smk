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
            runner=RUN.runner,
            key=DOWNLOAD.key,
            settings=DOWNLOAD.settings,
        priority: 50
        wildcard_constraints:
            dataset="|".join(job.wildcards["dataset"] for job in DOWNLOAD.jobs),
        localrule: True
        conda:
            "../../envs/eigenmetric.yaml"
        shell:
            "{params.runner} download --key {params.key} --log {log:q} --settings {params.settings:q}"
            " --archive {output.archive:q}"


rule extract:
    """Average some fMRI scans over the regions of an atlas, and clean the series. {sample} is the first."""
    input:
        scans=EXTRACT.raw("scans"),
        atlas=EXTRACT.raw("atlas"),
        confounds=EXTRACT.raw("confounds"),
        # Found beside the scans and the confounds.
        sidecars=EXTRACT.raw("sidecars"),
    output:
        regions=OUT / "datasets/scans/regions/{sample}.{key}.npz",
    log:
        OUT / "datasets/scans/logs/{sample}.{key}.log",
    params:
        runner=RUN.runner,
        scans=EXTRACT.paths("scans"),
        atlas=EXTRACT.paths("atlas"),
        confounds=EXTRACT.paths("confounds"),
        settings=EXTRACT.settings,
    resources:
        # Scans are streamed, so their size hardly counts.
        mem_mb=EXTRACT.memory(times_input=0.1),
        runtime=EXTRACT.minutes(per_megabyte=0.05),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.runner} extract --key {wildcards.key} --log {log:q} --settings {params.settings:q}"
        " --scans {params.scans:q} --atlas {params.atlas:q} --confounds {params.confounds:q}"
        " --regions {output.regions:q}"


rule read:
    """Read a public data set, or the file or folder that the config key `data` names."""
    input:
        data=READ.raw("data"),
        # The files that a sample sheet lists.
        listed=READ.raw("listed"),
        atlas=READ.raw("atlas"),
        regions=READ.reads(rules.extract.output.regions),
    output:
        # {data} is datasets/NAME, or the experiment of the researcher's own file.
        study=OUT / "{data}/samples/study.{key}.npz",
    log:
        OUT / "{data}/logs/read.{key}.log",
    params:
        runner=RUN.runner,
        data=READ.paths("data"),
        atlas=READ.paths("atlas"),
        settings=READ.settings,
    resources:
        mem_mb=READ.memory(times_input=6, streamed=True),
        runtime=READ.minutes(per_megabyte=0.05),
    priority: 40
    conda:
        "../../envs/eigenmetric.yaml"
    shell:
        "{params.runner} read --key {wildcards.key} --log {log:q} --settings {params.settings:q}"
        " --data {params.data:q} --atlas {params.atlas:q} --regions {input.regions:q}"
        " --study {output.study:q}"
