import os

from hypothesis import HealthCheck, settings

# The tests start thousands of processes. In each, OpenBLAS's idle threads would spin for a sixth of its life.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
