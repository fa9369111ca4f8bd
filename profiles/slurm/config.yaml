# Set the account and partition with: -- --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
