# Set the account and partition with: -- --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
# Short jobs share a submission, which runs so many of them at once. With 0, each is submitted alone.
resources: [side_by_side=1]
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
