"""The workflow's configuration, checked so that each mistake is named in one line."""

import copy
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from scancore.formats.registry import parse_format
from scancore.graph.generators.spec import check_spec
from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import Variant
from scancore.network.tree import Tree
from scancore.study.datasets.catalogue import PUBLISHED, Entry, download_urls
from scancore.study.pipeline import kernels
from scancore.study.pipeline.builds import paths_of
from scancore.study.pipeline.config_files import ConfigError, advice, checked, mistakes_at, workflow_home
from scancore.study.report.grouping import grouped
from scancore.support.addresses import shown
from scancore.support.caching import cached_property
from scancore.support.errors import InputError
from scancore.support.memory import parse_size

# Names become paths, shell words and table cells, so they hold nothing that those would interpret.
# Python's \w leaves out the vowel signs of Indian scripts, so `_is_name` judges what is not ASCII.
_NAME_PART = r"[\w\x80-\U0010ffff][\w\x80-\U0010ffff.+-]{0,99}"
DATASET_NAME = rf"{_NAME_PART}(?:/{_NAME_PART}){{0,3}}"
_NAME_BYTES = 240  # of a file name's 255
_JOINERS = "\u200c\u200d"  # part of Persian and Sinhala spelling
_LEAST_BARE_BYTES = 1 << 20
_SOURCES = ("path", "url", "generator")
_MOST_DATASETS = 1000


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
    tree: list[str | None]
    alltoall: list[str]
    allgather: list[str]
    eps: list[str]
    mu: list[int]
    together: str | None
    rounds: int
    repeats: int
    gpu_memory: int | None
    timeout_s: float | None
    retry: bool
    ppscan: str | None
    records: list[str]
    figures: dict[str, Any]
    sweep: dict[str, list[Any]]
    quality: dict[str, Any]
    slurm: dict[str, Any]
    resolved: dict[str, Any]  # as a config file that gives every key
    addresses: dict[str, str] = field(repr=False)  # each `url` as it was typed; the rest hold no secret

    @cached_property
    def builds(self) -> dict[str, list[Variant]]:
        """By its output, the variants that share a build."""
        built = (self.kernels[name] for name in self.variants if self.kernels[name].build)
        return grouped(built, lambda variant: paths_of(variant)[0])

    def downloads(self, dataset: str) -> dict[str, str]:
        """The whole addresses, by the file that each is fetched into. The graph's own comes first."""
        typed = {"url": self.addresses[dataset]} if dataset in self.addresses else {}
        urls = download_urls({**self.catalogue[dataset], **typed})
        return {f"results/downloads/{dataset}/{_file_name(url)}": url for url in urls}


def _file_name(url: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", unquote(urlsplit(url).path).rpartition("/")[2]) or "graph"


def load(given: Mapping[str, Any]) -> Config:
    values = checked(given, workflow_home() / "workflow/schemas/config.schema.yaml")
    addresses = _take_addresses(values["catalogue"])
    values |= {"resolved": copy.deepcopy(values), "addresses": addresses}
    families = {name: members(name, entry) for name, entry in values["catalogue"].items()}
    own = {}
    for family in families.values():
        for name, entry in family.items():
            if name in own:
                raise ConfigError(
                    f"{name} is also the name of a dataset from a generator's list", "catalogue"
                )
            own[name] = _checked_entry(name, entry)
    values["catalogue"] = PUBLISHED | own
    for key in ("datasets", "emulated"):
        values[key] = _members_named(key, values[key], values["catalogue"], families)
    with mistakes_at("eps"):
        values["eps"] = list(dict.fromkeys(map(_decimal, values["eps"])))
    with mistakes_at("sweep", "eps"):
        values["sweep"]["eps"] = [_decimal(eps) for eps in values["sweep"]["eps"]]
    with mistakes_at("tree"):
        values["tree"] = list(dict.fromkeys(tree and str(Tree.parse(tree)) for tree in values["tree"]))
    with mistakes_at("gpu_memory"):
        values["gpu_memory"] = values["gpu_memory"] and _memory_size(values["gpu_memory"])
    values["ppscan"] = values["ppscan"] and str(Path(values["ppscan"]).expanduser().absolute())
    values["records"] = [str(Path(folder).expanduser()) for folder in values["records"]]
    _expand_kernels(values)
    _require_known("baseline", [values["baseline"]] if values["baseline"] else [], values["variants"])
    if not values["records"]:  # those of other machines may have any names
        labels = values["figures"]
        _require_known("figures: datasets", labels["datasets"], values["catalogue"] | families)
        _require_known(
            "figures: variants", labels["variants"], values["kernels"] | values["resolved"]["kernels"]
        )
    config = Config(**values)
    _require_work(config)
    _require_files(config)
    return config


def _take_addresses(catalogue: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Leave in each entry only what may be shown."""
    addresses = {name: entry["url"] for name, entry in catalogue.items() if "url" in entry}
    for name, url in addresses.items():
        try:
            _ = urlsplit(url).port
        except ValueError:
            problem = "its host or port is not valid; in a password, write / ? # [ ] as %2F %3F %23 %5B %5D"
            raise ConfigError(problem, "catalogue", name, "url") from None
        catalogue[name]["url"] = url if catalogue[name].get("public") else shown(url)
    return addresses


def _expand_kernels(values: dict[str, Any]) -> None:
    """An entry with parameters stands for all its combinations, each of which can also be named alone."""
    variants = shipped = kernels.shipped_variants(values["ppscan"])
    families, entries = {}, values["kernels"]
    for name, entry in entries.items():
        with mistakes_at("kernels", name):
            own = {variant.name: variant for variant in kernels.variants_of(name, entry)}
            if taken := (own.keys() - {name}) & (entries.keys() | variants.keys()):
                raise InputError(f"{min(taken)} is also the name of another entry")
        variants = variants | own
        families[name] = list(own)
    in_use = _members_named("variants", values["variants"], variants, families)
    built = [variants[name] for name in in_use if variants[name].build]
    for variant in (variants[name] for name in in_use if name not in shipped):
        with mistakes_at("kernels", variant.family or variant.name):
            kernels.require_files(variant)
            kernels.require_own_program(variant, built)
    values |= {"kernels": variants, "variants": in_use}


def _members_named(key: str, names: list[str], known: dict, families: dict) -> list[str]:
    """A family's name stands for all its members."""
    _require_known(key, names, known | families)
    return list(dict.fromkeys(member for name in names for member in families.get(name, [name])))


def _require_work(config: Config) -> None:
    if not config.datasets and not config.records:
        raise ConfigError("expected a list of at least one item, or else folders under records", "datasets")
    can_emulate = any(config.kernels[name].gpu for name in config.variants)
    if config.datasets and set(config.datasets) <= set(config.emulated) and not can_emulate:
        raise ConfigError(
            "there is nothing to run: every dataset is under emulated, and no variant is CUDA", "datasets"
        )


def _require_known(key: str, names: list[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ConfigError(f"{name!r} is unknown; {advice(name, known)}", key)


def _is_name(name: str) -> bool:
    return (
        bool(re.fullmatch(DATASET_NAME, name))
        and all(sign.isascii() or sign in _JOINERS or unicodedata.category(sign)[0] in "LMN" for sign in name)
        and all(re.match(r"\w", part) and len(part.encode()) <= _NAME_BYTES for part in name.split("/"))
    )


def _checked_entry(name: str, entry: dict[str, Any]) -> Entry:
    if not _is_name(name):
        raise ConfigError(
            f"{name!r} cannot name a dataset; use letters, digits and _.+-, up to 100 of them and "
            f"{_NAME_BYTES} bytes",
            "catalogue",
        )
    if sum(source in entry for source in _SOURCES) != 1:
        raise ConfigError(f"give exactly one of {', '.join(_SOURCES)}", "catalogue", name)
    if "generator" in entry:
        with mistakes_at("catalogue", name):
            check_spec(entry)
    if "format" in entry:
        with mistakes_at("catalogue", name, "format"):
            parse_format(entry["format"])
    if isinstance(entry.get("columns"), list):
        entry["columns"] = ",".join(map(str, entry["columns"]))
    for key in entry.keys() & {"path", "labels"}:
        entry[key] = str(Path(entry[key]).expanduser())
    return entry


def _memory_size(text: str) -> int:
    size = parse_size(text)
    if size < _LEAST_BARE_BYTES and text.strip()[-1].isdigit():
        raise InputError(f"{text} needs a unit, such as {text}G or {text}M")
    return size


def _decimal(eps: float | str) -> str:
    """One spelling for each value, since it goes into file names and records."""
    CoreRule.parse(eps, 1)
    written = f"{Decimal(str(eps)):f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def _require_files(config: Config) -> None:
    for name in config.datasets:
        if (path := config.catalogue[name].get("path")) and not Path(path).exists():
            raise ConfigError(f"there is no file {Path(path).absolute()}", "catalogue", name, "path")
    if config.quality["n"] < 10 * config.quality["k"]:
        raise ConfigError("n must be at least 10 times k", "quality")
    for folder in config.records:
        if not Path(folder).is_dir():
            raise ConfigError(f"there is no folder {Path(folder).absolute()}", "records")
        if re.search(r"<[a-z][a-z0-9_]*>|\{", str(Path(folder).resolve())):
            raise ConfigError(
                f"Snakemake would expand the brackets in {Path(folder).resolve()}; rename it", "records"
            )
    if "ppscan" in config.variants:
        if not config.ppscan:
            raise ConfigError(
                "ppscan needs the key ppscan, with the path of your ppSCAN executable", "variants"
            )
        if not (Path(config.ppscan).is_file() and os.access(config.ppscan, os.X_OK)):
            raise ConfigError(f"{config.ppscan} is not an executable file", "ppscan")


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
