"""The logic behind the Snakefile. `experiment` plans and loads no numba; `jobs` is what the rules run."""
