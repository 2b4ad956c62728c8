"""`scancore run`: the workflow, from any directory."""

import io
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from importlib.util import find_spec
from pathlib import Path

import typer

from scancore.support.errors import InputError, UnavailableError

# Snakemake's options that run no job, and whose output is what the user asked for.
_INFORMING = (
    *("dryrun", "lint", "report", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary"),
    *("list_rules", "list_target_rules", "list_changes", "unlock", "delete_all_output", "touch"),
)
_PLACES = {  # by target, where its output is
    "quality": "The table and its plot are in {}/quality.",
    "clusters": "The results are in {}/clusters.",
    "sweeps": "The results are in {}/sweeps.",
    "network": "The results are in {}/network.",
    "prepare": "The graphs are in {}/graphs.",
    "bundle": "The bundle is {}/bundle.zip.",
}
_TARGETS_FIRST = "a target goes before the option"


def run(context: typer.Context) -> None:
    """Run the workflow into ./results. Takes any Snakemake arguments.

    Your config.yaml is used unless --configfile names another, and all cores unless --cores says
    otherwise. Paths under profiles/ and workflow/ that do not exist here mean the shipped files.
    Snakemake's log goes to results/logs/snakemake.log, or with --verbose to the terminal.
    """
    from scancore.study.pipeline.config_files import workflow_home

    home = workflow_home()
    # typer drops the `--` that parts Snakemake's options from its targets.
    typed = sys.argv[2:] if "--" in sys.argv and sys.argv[1] == "run" else context.args
    arguments = [_shipped(argument, home) for argument in typed]
    if verbose := "--verbose" in arguments:
        arguments.remove("--verbose")  # a second one reaches Snakemake, and turns on its debugging
    given = parsed(arguments, home)
    folder, defaults = Path(given.directory or "."), []
    has_its_own = (folder / "config.yaml").is_file()
    if not (given.configfile or has_its_own) and Path("config.yaml").is_file():
        defaults += ["--configfile", "config.yaml"]
    if not (given.cores or given.jobs or given.profile or given.executor):
        defaults += ["--cores", "all"]
    _find_cache(folder)
    only_informs = any(getattr(given, option) for option in _INFORMING)
    if not (verbose or only_informs or given.logger):
        defaults += ["--logger", "scancore", "--logger-scancore-brief"]
    _snakemake([*defaults, "--snakefile", str(home / "Snakefile"), *arguments], verbose)
    if not only_informs and not given.quiet:
        _conclude(folder, given.targets)


def _snakemake(arguments: list[str], verbose: bool) -> None:
    import snakemake.cli

    said = io.StringIO()  # that profiles are in use, unless one of them is at fault
    try:
        with _naming_option_errors(), nullcontext() if verbose else redirect_stderr(said):
            parser, settings = snakemake.cli.parse_args(arguments)
    except SystemExit:
        print(said.getvalue(), end="", file=sys.stderr)
        raise
    for path in settings.configfile or []:
        check_config_file(Path(path))
    if settings.executor == "slurm":  # a site's own profile need not say so
        os.environ.setdefault("SCANCORE_CLUSTER", "slurm")
    if not snakemake.cli.args_to_api(settings, parser):
        raise typer.Exit(1)


@contextmanager
def _naming_option_errors() -> Iterator[None]:
    from snakemake.exceptions import CliException, WorkflowError

    try:
        yield
    except (CliException, WorkflowError) as error:
        raise InputError(" ".join(str(error).split())) from None
    except ValueError as error:
        raise InputError(f"Snakemake cannot read an option, which may lack its NAME=VALUE: {error}") from None


def _conclude(folder: Path, targets: list[str]) -> None:
    results = folder / "results"
    if (not targets or "all" in targets) and (results / "findings.txt").exists():
        print((results / "findings.txt").read_text("utf-8"))
        print(f"The report is {results / 'report.html'}. Tables, plots and CSV files are beside it.")
    if "quality" in targets:
        print((results / "quality/quality.md").read_text("utf-8"))
    for target in filter(_PLACES.get, targets):
        print(_PLACES[target].format(results))


def _shipped(argument: str, home: Path) -> str:
    option, equals, path = argument.rpartition("=")
    if path.startswith(("profiles/", "workflow/")) and not Path(path).exists() and (home / path).exists():
        return f"{option}{equals}{home / path}"
    return argument


def _find_cache(folder: Path) -> None:
    """Snakemake cannot start without a cache, which it keeps under a HOME that may be read-only."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake")
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        os.environ["XDG_CACHE_HOME"] = str(folder.absolute() / ".snakemake/cache")


def parsed(arguments: list[str], home: Path) -> Namespace:
    """As Snakemake will read them. `home` is the Snakefile's folder."""
    import snakemake.cli

    _refuse_repeats(arguments)
    _refuse_changed_names(arguments)
    _require_slurm_plugin(arguments, home)
    with _naming_option_errors():
        given, _ = snakemake.cli.get_argument_parser().parse_known_args(arguments)
    for entry in given.config or []:
        _check_config_entry(entry)
    return given


def check_config_file(path: Path) -> None:
    """Snakemake reads the file first, and its own message names neither the file nor the line."""
    import yaml

    from scancore.study.pipeline.config_files import read_file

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
