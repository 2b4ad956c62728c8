# Account and partitions go under `slurm:` in your config; the rules work out the rest. See docs/slurm.md.
executor: slurm
jobs: 100
retries: 3 # each with twice the memory
keep-going: true
latency-wait: 60
show-failed-logs: true
# sacct needs accounting, which not every cluster has.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
