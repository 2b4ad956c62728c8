"""The workflow's configuration, checked so that each mistake is named in one line."""

import copy
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from scancore.datasets.catalogue import PUBLISHED, Entry
from scancore.formats.names import parse_format
from scancore.graph.generators.spec import check_spec
from scancore.kernel.registry import VARIANTS
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import Command, Variant
from scancore.pipeline import grids, kernels
from scancore.support.errors import InputError
from scancore.support.memory import parse_size

# Names become paths, shell words and table cells, so they hold nothing that those would interpret.
DATASET_NAME = r"\w[\w.+-]{0,99}(?:/\w[\w.+-]{0,99}){0,3}"
_SOURCES = ("path", "url", "generator")


@dataclass(frozen=True)
class Config:
    """config.yaml, key for key; docs/workflow.md explains each."""

    catalogue: dict[str, Entry]
    datasets: list[str]
    emulated: list[str]
    orders: list[str]
    kernels: dict[str, Variant]  # the shipped variants too
    variants: list[str]
    baseline: str | None
    tasks: list[str]
    gpus: list[int]
    balance: list[str]
    threads: list[int | str]
    ranks: list[int]
    eps: list[str]
    mu: list[int]
    rounds: int
    repeats: int
    gpu_memory: int | None
    timeout_s: float | None
    retry: bool
    ppscan: str | None
    records: list[str]
    sweep: dict[str, list[Any]]
    quality: dict[str, Any]
    slurm: dict[str, str | None]
    resolved: dict[str, Any]  # as a config file that gives every key


def load(given: Mapping[str, Any], schema_file: Path) -> Config:
    schema = yaml.safe_load(schema_file.read_bytes())
    values = _as_meant(given, schema)
    if error := next(Draft202012Validator(schema).iter_errors(values), None):
        raise InputError(_explain(error))
    values["resolved"] = copy.deepcopy(values)
    families = {name: grids.members(name, entry) for name, entry in values["catalogue"].items()}
    own = [
        (name, _checked_entry(name, entry)) for family in families.values() for name, entry in family.items()
    ]
    if repeated := [name for name, count in Counter(name for name, _ in own).items() if count > 1]:
        raise InputError(f"catalogue: {repeated[0]} is also the name of a dataset from a generator's list")
    values["catalogue"] = PUBLISHED | dict(own)
    for key in ("datasets", "emulated"):
        _require_known(key, values[key], values["catalogue"] | families)
        values[key] = list(
            dict.fromkeys(member for name in values[key] for member in families.get(name, [name]))
        )
    values["eps"] = list(dict.fromkeys(map(_decimal, values["eps"])))
    values["sweep"]["eps"] = [_decimal(eps) for eps in values["sweep"]["eps"]]
    values["gpu_memory"] = values["gpu_memory"] and parse_size(values["gpu_memory"])
    values["ppscan"] = values["ppscan"] and str(Path(values["ppscan"]).expanduser().absolute())
    values["records"] = [str(Path(folder).expanduser()) for folder in values["records"]]
    values["kernels"] = _variants(values["kernels"], values["variants"], values["ppscan"])
    _require_known("variants", values["variants"], values["kernels"])
    _require_known("baseline", [values["baseline"]] if values["baseline"] else [], values["variants"])
    config = Config(**values)
    _require_work(config)
    _require_files(config)
    return config


def _variants(entries: Mapping[str, Any], in_use: list[str], ppscan: str | None) -> dict[str, Variant]:
    variants = VARIANTS | {
        "ppscan": replace(VARIANTS["ppscan"], command=Command([ppscan]) if ppscan else None)
    }
    for name, entry in entries.items():
        try:
            variants[name] = kernels.variant_of(name, entry)
            if name in in_use:
                kernels.require_files(variants[name])
        except InputError as error:
            raise InputError(f"kernels.{name}: {error}") from None
    return variants


def _require_work(config: Config) -> None:
    if not config.datasets and not config.records:
        raise InputError("datasets: expected a list of at least one item, or else folders under records")
    can_emulate = any(config.kernels[name].gpu and config.kernels[name].ours for name in config.variants)
    if config.datasets and set(config.datasets) <= set(config.emulated) and not can_emulate:
        raise InputError("there is nothing to run: every dataset is under emulated, and no variant is CUDA")


def _as_meant(value: Any, schema: Mapping[str, Any]) -> Any:
    """Undo what YAML and `--config` do to values: 2024 as a name, "2" as a count, one item for a list."""
    types = schema.get("type", [])
    if "object" in types and isinstance(value, Mapping):
        known, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {str(key): _as_meant(item, known.get(key, others)) for key, item in value.items()}
    if "array" in types and (isinstance(value, list) or (types == "array" and value is not None)):
        items = [_as_meant(item, schema["items"]) for item in (value if isinstance(value, list) else [value])]
        may_repeat = schema.get("uniqueItems") is False
        return [item for index, item in enumerate(items) if may_repeat or item not in items[:index]]
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?([eE]\d+)?", value):
        if "integer" in types and float(value).is_integer():
            return int(Decimal(value))
        if "number" in types and "string" not in types:
            return float(value)
    if isinstance(value, str) and "boolean" in types:
        return {"true": True, "false": False}.get(value.lower(), value)
    if isinstance(value, float) and "integer" in types and value.is_integer():
        return int(value)
    if type(value) is int and "string" in types and "integer" not in types:
        return str(value)
    return value


def _explain(error: ValidationError) -> str:
    place = ".".join(step for step in error.absolute_path if isinstance(step, str))
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        problem = f"unknown key {key!r}; {_advice(key, known)}"
    elif error.validator == "enum":
        problem = f"{error.instance!r} is unknown; {_advice(str(error.instance), error.schema['enum'])}"
    elif error.validator == "required":
        problem = error.message
    else:
        problem = f"expected {error.schema['description']}, not {error.instance!r}"
    return f"{place}: {problem}" if place else problem


def _advice(wrong: str, choices: Iterable[str]) -> str:
    close = get_close_matches(wrong.lower(), list(choices), 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"


def _require_known(key: str, names: list[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{key}: {name!r} is unknown; {_advice(name, known)}")


def _checked_entry(name: str, entry: dict[str, Any]) -> Entry:
    if not re.fullmatch(DATASET_NAME, name):
        raise InputError(f"catalogue: {name!r} cannot name a dataset; use up to 100 letters, digits and _.+-")
    if sum(source in entry for source in _SOURCES) != 1:
        raise InputError(f"catalogue.{name}: give exactly one of {', '.join(_SOURCES)}")
    if "generator" in entry:
        try:
            check_spec(entry)
        except InputError as error:
            raise InputError(f"catalogue.{name}: {error}") from None
    if "format" in entry:
        try:
            parse_format(str(entry["format"]))
        except InputError as error:
            raise InputError(f"catalogue.{name}.format: {error}") from None
    if "member" in entry:
        entry["member"] = str(entry["member"])
    if isinstance(entry.get("columns"), list):
        entry["columns"] = ",".join(map(str, entry["columns"]))
    for key in entry.keys() & {"path", "labels"}:
        entry[key] = str(Path(entry[key]).expanduser())
    return entry


def _decimal(eps: float | str) -> str:
    """One spelling for each value, since it goes into file names and records."""
    CoreRule.parse(eps, 1)
    written = f"{Decimal(str(eps)):f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def _require_files(config: Config) -> None:
    for name in config.datasets:
        if (path := config.catalogue[name].get("path")) and not Path(path).exists():
            raise InputError(f"catalogue.{name}.path: there is no file {Path(path).absolute()}")
    if config.quality["n"] < 10 * config.quality["k"]:
        raise InputError("quality: n must be at least 10 times k")
    for folder in config.records:
        if not Path(folder).is_dir():
            raise InputError(f"records: there is no folder {Path(folder).absolute()}")
        if re.search(r"<[a-z][a-z0-9_]*>|\{", str(Path(folder).resolve())):
            raise InputError(
                f"records: Snakemake would expand the brackets in {Path(folder).resolve()}; rename it"
            )
    if "ppscan" in config.variants:
        if not config.ppscan:
            raise InputError("variants: ppscan needs the key ppscan, with the path of your ppSCAN executable")
        if not (Path(config.ppscan).is_file() and os.access(config.ppscan, os.X_OK)):
            raise InputError(f"ppscan: {config.ppscan} is not an executable file")
