"""`scancore run`: the workflow, from any directory."""

import os
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

import typer

import scancore
from scancore.cli import run_arguments
from scancore.cli.quiet import quietly

# Snakemake's options that run no job, and whose output is what the user asked for.
_INFORMING = (
    *("dryrun", "lint", "report", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary"),
    *("list_rules", "list_target_rules", "list_changes", "unlock", "delete_all_output", "touch"),
)


def run(context: typer.Context) -> None:
    """Run the workflow into ./results. Takes any Snakemake arguments.

    A config.yaml in this directory is used unless --configfile names another, and all cores unless --cores
    says otherwise. Paths under profiles/ and workflow/ that do not exist here mean the shipped files.
    Snakemake's log goes to results/logs/snakemake.log, or with --verbose to the terminal.
    """
    import snakemake.cli

    home = workflow_home()
    # typer drops the `--` that parts Snakemake's options from its targets.
    typed = sys.argv[2:] if "--" in sys.argv and sys.argv[1] == "run" else context.args
    arguments = [_shipped(argument, home) for argument in typed]
    if verbose := "--verbose" in arguments:
        arguments.remove("--verbose")  # a second one reaches Snakemake, and turns on its debugging
    given = run_arguments.parsed(arguments, home)
    defaults = []
    if not given.configfile and Path("config.yaml").is_file() and not home.samefile("."):
        given.configfile = ["config.yaml"]
        defaults += ["--configfile", *given.configfile]
    for path in given.configfile or []:
        run_arguments.check_config_file(Path(path))
    if not (given.cores or given.jobs or given.profile or given.executor):
        defaults += ["--cores", "all"]
    _find_cache(Path(given.directory or "."))
    only_informs = any(getattr(given, option) for option in _INFORMING)
    with nullcontext() if verbose or only_informs else quietly():
        try:
            snakemake.cli.main([*defaults, "--snakefile", str(home / "Snakefile"), *arguments])
        except SystemExit as ending:
            if ending.code:
                raise
    if not only_informs and not given.quiet:
        _conclude(Path(given.directory or "."), given.targets)


def _conclude(folder: Path, targets: list[str]) -> None:
    results = folder / "results"
    if (not targets or "all" in targets) and (results / "findings.txt").exists():
        print((results / "findings.txt").read_text("utf-8"))
        print(f"The report is {results / 'report.html'}. Tables, plots and CSV files are beside it.")
    if "quality" in targets:
        print((results / "quality/quality.md").read_text("utf-8"))
        print(f"The table and its plot are in {results / 'quality'}.")
    for target in (target for target in ("clusters", "sweeps", "network") if target in targets):
        print(f"The results are in {results / target}.")
    if "bundle" in targets:
        print(f"The bundle is {results / 'bundle.zip'}.")


def workflow_home() -> Path:
    """The Snakefile's folder: inside an installed package, or at the top of a checkout."""
    package = Path(scancore.__file__).parent
    return package / "experiment" if (package / "experiment" / "Snakefile").exists() else package.parents[1]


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
