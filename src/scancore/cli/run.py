"""`scancore run`: the workflow, from any directory."""

import sys
from pathlib import Path

import typer

import scancore
from scancore.support.errors import InputError


def run(context: typer.Context) -> None:
    """Run the workflow into ./results. Takes any Snakemake arguments.

    A config.yaml in this directory is used unless --configfile names another, and all cores unless --cores
    says otherwise. Paths under profiles/ and workflow/ that do not exist here mean the shipped files.
    """
    import snakemake.cli

    home = workflow_home()
    # typer drops the `--` that parts Snakemake's options from its targets.
    typed = sys.argv[2:] if "--" in sys.argv and sys.argv[1] == "run" else context.args
    arguments = [_shipped(argument, home) for argument in typed]
    given, _ = snakemake.cli.get_argument_parser().parse_known_args(arguments)
    defaults = []
    if not given.configfile and Path("config.yaml").is_file() and not home.samefile("."):
        given.configfile = ["config.yaml"]
        defaults += ["--configfile", *given.configfile]
    for path in given.configfile or []:
        _check_syntax(path)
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


def _check_syntax(path: str) -> None:
    """Snakemake's own message names neither the file nor the line."""
    import yaml

    if Path(path).suffix != ".json" and Path(path).is_file():
        try:
            with Path(path).open(encoding="utf-8") as file:
                settings = yaml.safe_load(file)
        except (yaml.YAMLError, UnicodeDecodeError) as error:
            raise InputError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())}") from None
        if not isinstance(settings, dict):
            raise InputError(f"{path} holds no keys; write one for each line, such as `datasets: [mine]`")
