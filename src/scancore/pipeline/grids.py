"""A generator entry with lists among its parameters stands for a dataset at each combination."""

import math
from itertools import product
from typing import Any

from scancore.pipeline.config_schema import ConfigError

_MOST_DATASETS = 1000


def members(name: str, entry: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Such as ba/n1000 and ba/n2000. An entry without lists is its own only member."""
    lists = {key: value for key, value in sorted(entry.items()) if isinstance(value, list)}
    if "generator" not in entry or not lists:
        return {name: entry}
    if (count := math.prod(map(len, lists.values()))) > _MOST_DATASETS:
        raise ConfigError(
            f"its lists give {count:,} datasets; the limit is {_MOST_DATASETS:,}", "catalogue", name
        )
    choices = (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))
    return {
        f"{name}/{'_'.join(f'{key}{value}' for key, value in chosen.items())}": entry | chosen
        for chosen in choices
    }
