"""The logic behind the Snakefile. `experiment` plans and loads no numba; the rules run `cli/steps.py`."""
