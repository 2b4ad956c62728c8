"""The logic behind the Snakefile. Planning loads no numba; `__main__` has the commands that rules call."""
