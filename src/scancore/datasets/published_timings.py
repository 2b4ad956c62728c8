"""The 216 timings of the published study, and what they were measured on."""

import csv
from functools import cache
from importlib.resources import files

CITATION = (
    'Che, Lai, Sun, Luo and Wang, "Accelerating All-Edge Common Neighbor Counting on Three Processors" '
    "(ICPP 2019); timing tables from RapidsAtHKUST/AccTriCnt"
)
MACHINE = "NVIDIA TITAN Xp (12 GB)"
EPS, MU = "0.2", 5
ORDERS = ("original", "rev_deg")


@cache
def published_timings() -> dict[tuple[str, str, str], dict[str, float]]:
    """Seconds by time column, for each (dataset, order, variant)."""
    lines = files("scancore.datasets").joinpath("published_timings.csv").read_text("utf-8").splitlines()
    timings = {}
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        cell = row.pop("dataset"), row.pop("order"), row.pop("variant")
        timings[cell] = {column: float(seconds) for column, seconds in row.items()}
    return timings
