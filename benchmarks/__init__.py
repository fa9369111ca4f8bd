"""Speed and memory beside the peers. See docs/performance.md, which ``python -m benchmarks`` writes."""
