# Snakemake applies this profile by itself, on top of any --profile: keep cores, jobs and resources out of it.
rerun-incomplete: true
# Each output's recipe says when its settings or its code have changed.
rerun-triggers: mtime
# The workflow holds a lock of its own, which a killed run does not leave behind.
nolock: true
# Jobs that each take every core leave nothing to optimise.
scheduler: greedy
show-failed-logs: true
# It sums up a dry run.
logger: scancore
