"""From config to jobs: what must run, under which key, and how Snakemake is started."""
