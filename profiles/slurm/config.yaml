# Account and partitions go under `slurm:` in your config; the rules work out the rest. See docs/slurm.md.

# This says that the plan is for a cluster. A `config:` here would be dropped by any --config that you type.
__use_yte__: true
__definitions__:
  - import os; os.environ["SCANCORE_CLUSTER"] = "slurm"

executor: slurm
jobs: 100
retries: 3 # each with twice the memory; rounds and answers follow slurm.retries in the config
keep-going: true
latency-wait: 60
# sacct needs accounting, which not every cluster has.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
