# What every run needs, on one machine or on a cluster.

# The run holds a lock of its own, which the system frees even after kill -9.
nolock: true
rerun-incomplete: true
keep-going: true
# A job that fails removes its own files. Snakemake would also remove those of the rest of its group.
keep-incomplete: true
# A file's name holds a digest of all that it depends on.
rerun-triggers: [mtime]
max-checksum-file-size: 0
scheduler: greedy
