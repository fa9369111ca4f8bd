# For Grid Engine. Set the project, queue and parallel environment with: -- --sge-project NAME --sge-queue NAME --sge-pe NAME
executor: cluster-generic
# The workflow sets this variable. src/eigenmetric/workflow/clusters/schedulers.py has the scheduler's flags.
cluster-generic-submit-cmd: sh "$EIGENMETRIC_SCHEDULER" submit sge
cluster-generic-status-cmd: sh "$EIGENMETRIC_SCHEDULER" status sge
cluster-generic-cancel-cmd: qdel
max-status-checks-per-second: 2
jobs: 100
# Short jobs share a submission, which runs so many of them at once. With 0, each is submitted alone.
resources: [side_by_side=1]
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
