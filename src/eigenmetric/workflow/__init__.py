"""From a config to cached jobs, and how Snakemake runs them."""
