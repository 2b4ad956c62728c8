# Helpers that compute the rules' names and arguments.

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

from scancore.cli.steps import ADDRESSES
from scancore.study.bench.fingerprints import of_input, of_modules, own_files
from scancore.study.network.tools import installed_for
from scancore.study.pipeline.builds import paths_of
from scancore.study.pipeline.cells import ROUND, Cell
from scancore.study.pipeline.config import DATASET_NAME
from scancore.study.pipeline.config_files import ConfigError
from scancore.study.pipeline.experiment import as_input
from scancore.study.pipeline.plan import other_records
from scancore.study.pipeline.resources import EVERY_CORE
from scancore.study.pipeline.schedule import BEFORE_ROUNDS
from scancore.study.pipeline.stamps import stamp_of
from scancore.study.report import PLOT_FORMATS, PLOT_NAMES, TABLE_FORMATS, TABLE_NAMES
from scancore.support.addresses import shown

study, needs, schedule = experiment.config, experiment.needs, experiment.schedule
stamps = schedule.stamps


wildcard_constraints:
    dataset=DATASET_NAME,
    order="original|rev_deg|random",
    gpus=r"\d+",
    balance="static|dynamic",
    threads=r"all|[1-9]\d*",
    ranks=r"[1-9]\d*",
    exchange=r"(?:\.tree_[\dx]+)?(?:\.alltoall_[a-z]+)?(?:\.allgather_[a-z-]+)?",
    round=r"[1-9]\d*",
    setting=r"count|triangles|(?:core-checking|cluster)\.eps_[\d.]+\.mu_\d+",


def datasets_with(*keys):
    return "|".join(re.escape(name) for name, entry in study.catalogue.items() if entry.keys() & set(keys))


def variants_on(gpu):
    return "|".join(re.escape(name) for name, variant in study.kernels.items() if variant.gpu == gpu)


def original_graph(wildcards):
    return experiment.graphs([wildcards.dataset])


def downloads(wildcards):
    return list(study.downloads(wildcards.dataset))


def source_option(wildcards):
    """An entry with a path names its own file, whose content is part of the stamp."""
    return [f"--source={path}" for path in downloads(wildcards)[:1]]


def catalogue_entry(wildcards):
    return json.dumps(stamps.entry(wildcards.dataset))


def download_path(wildcards):
    return f"results/downloads/{wildcards.dataset}/{wildcards.file}"


def download_address(wildcards, output):
    """One that holds a secret travels in the environment, since a command shows in logs and in `ps`."""
    url = study.downloads(wildcards.dataset)[download_path(wildcards)]
    if url == shown(url) or study.catalogue[wildcards.dataset].get("public"):
        return url
    variable = ADDRESSES + stamp_of(output[0])
    os.environ[variable] = url
    return f"${{{variable}}}"


def download_checksum(wildcards):
    """An entry's checksum is that of its first file."""
    is_first = download_path(wildcards) == downloads(wildcards)[0]
    return study.catalogue[wildcards.dataset].get("sha256", "") if is_first else ""


def kernel_entry(name):
    """What the config says of one variant, with just its own values of the parameters."""
    variant = study.kernels[name]
    family = variant.family or name
    if family not in config["kernels"]:
        return json.dumps([name, study.ppscan] if name == "ppscan" else None)
    entry = {key: value for key, value in config["kernels"][family].items() if key != "tasks"}
    if variant.params:
        entry["params"] = {key: [value] for key, value in variant.params.items()}
    return json.dumps([family, entry])


def build_path(wildcards):
    return f"results/builds/{wildcards.build}.build"


def build_of(wildcards):
    return paths_of(study.kernels[wildcards.variant])


def earlier_round(wildcards):
    number = int(wildcards.round)
    return [Cell.of(wildcards).path(ROUND, round=number - 1)] if number > 1 else []


def timed_code(wildcards):
    cell = Cell.of(wildcards)
    return stamps.code(cell.variant, cell.task, cell.ranks > 1)


def limits(wildcards, resources):
    """Snakemake does not track a param that takes `resources`, so a change to these measures nothing again."""
    with experiment.one_line_errors():
        found = needs.limits(wildcards, resources, experiment.run)._asdict()
    options = [f"--{name.replace('_', '-')}={value}" for name, value in found.items() if value]
    return [option.removesuffix("=True") for option in options]


def library_code(_):
    """The library finds its kernels by name, so its imports do not lead to them."""
    return of_modules("api.functions", "cpu.pivot", "cuda.pivot")


def quality_code(wildcards):
    return (
        library_code(wildcards),
        of_modules("study.quality", "graph.generators.lfr"),
        bool(find_spec("igraph")),
    )


def labels_file(wildcards):
    entry = study.catalogue[wildcards.dataset]
    with experiment.one_line_errors():
        for key in entry.keys() & {"path", "labels"}:
            if not Path(entry[key]).exists():
                raise ConfigError(
                    f"there is no file {Path(entry[key]).absolute()}", "catalogue", wildcards.dataset, key
                )
    return entry["labels"]


def network_code(part):
    """Installing a part's tool makes it again."""
    return of_modules("study.network.parts"), installed_for(part)
