# Set the project, queue and parallel environment with: -- --sge-project NAME --sge-queue NAME --sge-pe NAME
executor: sge
jobs: 100
# Each new attempt asks for twice the memory and time.
retries: 2
latency-wait: 60
