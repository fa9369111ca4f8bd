# Set the project and queue with: -- --default-resources lsf_project=NAME lsf_queue=NAME
executor: lsf
jobs: 100
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
