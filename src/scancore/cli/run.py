"""`scancore run`: the workflow, from any directory."""

from pathlib import Path

import typer

import scancore


def run(context: typer.Context) -> None:
    """Run the workflow into ./results. Takes any Snakemake arguments.

    A config.yaml in this directory is used unless --configfile names another, and all cores unless --cores
    says otherwise. Paths under profiles/ and workflow/ that do not exist here mean the shipped files.
    """
    import snakemake.cli

    home = workflow_home()
    arguments = [_shipped(argument, home) for argument in context.args]
    given, _ = snakemake.cli.get_argument_parser().parse_known_args(arguments)
    defaults = []
    if not given.configfile and Path("config.yaml").is_file() and not home.samefile("."):
        defaults += ["--configfile", "config.yaml"]
    if not (given.cores or given.jobs or given.profile or given.executor):
        defaults += ["--cores", "all"]
    snakemake.cli.main([*defaults, "--snakefile", str(home / "Snakefile"), *arguments])


def workflow_home() -> Path:
    """The Snakefile's folder: inside an installed package, or at the top of a checkout."""
    package = Path(scancore.__file__).parent
    return package / "experiment" if (package / "experiment" / "Snakefile").exists() else package.parents[1]


def _shipped(argument: str, home: Path) -> str:
    option, equals, path = argument.rpartition("=")
    if path.startswith(("profiles/", "workflow/")) and not Path(path).exists() and (home / path).exists():
        return f"{option}{equals}{home / path}"
    return argument
