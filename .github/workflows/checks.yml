name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: python:3.11-bookworm
      options: --privileged # for the private namespaces of the Slurm and MPI tests
    env:
      SCANCORE_REQUIRE_SAMPLES: "" # the sample graphs are not in the repository
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
