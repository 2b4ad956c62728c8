# Snakemake applies this profile by itself, on top of any --profile: keep cores, jobs and resources out of it.
rerun-incomplete: true
# The workflow holds a lock of its own, which a killed run does not leave behind.
nolock: true
# Jobs that each take every core leave nothing to optimise.
scheduler: greedy
show-failed-logs: true
# It sums up a dry run, and names a cell that fails.
logger: scancore
