# For LSF 10.1 and later. Set the project and queue with: -- --default-resources lsf_project=NAME lsf_queue=NAME
executor: cluster-generic
# The workflow sets this variable. src/eigenmetric/workflow/clusters/schedulers.py has the scheduler's flags.
cluster-generic-submit-cmd: sh "$EIGENMETRIC_SCHEDULER" submit lsf
cluster-generic-status-cmd: sh "$EIGENMETRIC_SCHEDULER" status lsf
cluster-generic-cancel-cmd: bkill
max-status-checks-per-second: 2
jobs: 100
# Short jobs share a submission, which runs so many of them at once. With 0, each is submitted alone.
resources: [side_by_side=1]
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
