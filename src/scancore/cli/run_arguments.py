"""The arguments of `scancore run`, checked first where Snakemake would drop one or end in a traceback."""

import re
from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from scancore.support.errors import InputError, UnavailableError

_TARGETS_FIRST = "a target goes before the option"


def parsed(arguments: list[str], home: Path) -> Namespace:
    """As Snakemake will read them. `home` is the Snakefile's folder."""
    import snakemake.cli
    from snakemake.exceptions import CliException, WorkflowError

    _refuse_repeats(arguments)
    _refuse_changed_names(arguments)
    _require_slurm_plugin(arguments, home)
    try:
        given, _ = snakemake.cli.get_argument_parser().parse_known_args(arguments)
    except (CliException, WorkflowError) as error:
        raise InputError(" ".join(str(error).split())) from None
    except ValueError as error:
        raise InputError(f"Snakemake cannot read an option, which may lack its NAME=VALUE: {error}") from None
    for entry in given.config or []:
        _check_config_entry(entry)
    return given


def check_config_file(path: Path) -> None:
    """Snakemake reads the file first, and its own message names neither the file nor the line."""
    import yaml

    from scancore.pipeline.config_files import read_file

    if not path.exists():
        raise InputError(f"--configfile: there is no file {path}; {_TARGETS_FIRST}")
    if not path.is_file():
        raise InputError(f"--configfile: {path} is a folder or a pipe, and must be a file")
    read_file(path)
    try:
        with suppress(yaml.YAMLError):  # JSON, then
            yaml.safe_load(path.read_text("utf-8"))
    except ValueError as error:
        raise InputError(
            f"{path}: a value looks like a date or a number, but {error}; put it in quotes"
        ) from None


def _check_config_entry(entry: str) -> None:
    key, equals, value = entry.partition("=")
    if not equals:
        raise InputError(f"--config: {entry!r} is not KEY=VALUE; {_TARGETS_FIRST}")
    if "." in key:
        outer, *inner = key.split(".")
        nested = "".join(f"{{{name}: " for name in inner) + value + "}" * len(inner)
        raise InputError(f"--config: {key}: a key cannot hold a dot; write '{outer}={nested}'")
    if not re.fullmatch(r"[a-zA-Z_][\w-]*\w", key):  # all that Snakemake lets through to the schema
        raise InputError(f"--config: unknown key {key!r}")


def _refuse_repeats(arguments: list[str]) -> None:
    """Snakemake would silently keep only the last."""
    options = ["--config" if word.startswith("-C") else word.partition("=")[0] for word in arguments]
    for spellings in (("--config",), ("--configfile", "--configfiles")):
        if sum(option in spellings for option in options) > 1:
            raise InputError(f"{spellings[0]} is given twice; give it once, with all of its values after it")


def _refuse_changed_names(arguments: list[str]) -> None:
    """Snakemake makes a number of a resource if it can, so the account 012345 would become 12345."""
    for argument in arguments:
        named = re.fullmatch(r"(.*\bslurm_(?:account|partition))=(\d+(?:_\d+)*)", argument)
        if named and str(int(named[2])) != named[2]:
            raise InputError(f"{argument} would be read as a number; write \"{named[1]}='{named[2]}'\"")


def _require_slurm_plugin(arguments: list[str], home: Path) -> None:
    """Without it, Snakemake prints pages of usage."""
    profiles = {"profiles/slurm", str(home / "profiles/slurm")}
    is_asked_for = any(argument.rpartition("=")[2].rstrip("/") in profiles for argument in arguments)
    if is_asked_for and not find_spec("snakemake_executor_plugin_slurm"):
        raise UnavailableError("profiles/slurm needs the slurm extra: pip install '.[slurm]' in a checkout")
