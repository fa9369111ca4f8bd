# For PBS Professional and OpenPBS. Set the account and queue with: -- --default-resources "pbs_options='-A NAME -q NAME'"
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -N eigenmetric -j oe
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
  -l walltime=$(({resources.runtime} * 60))
  {resources.pbs_options}
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel
default-resources:
  pbs_options: "'-r n'"
max-status-checks-per-second: 1
jobs: 100
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
