# What rules need besides scancore, under --sdm conda. It has no Python on purpose: jobs must run the same
# scancore that planned them. The environment for that one is envs/environment.yaml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - coreutils
