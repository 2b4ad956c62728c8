"""The table of commands, and the one place where an error becomes a message."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from scancore import __version__
from scancore.support.errors import ScancoreError

app = typer.Typer(
    help="Exact common-neighbour counting and SCAN clustering on big graphs.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"scancore {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    notices = logging.getLogger("scancore")
    notices.setLevel(logging.INFO)
    notices.addHandler(logging.StreamHandler())


for _name in ("info", "count", "cluster", "sweep", "convert", "run", "gpu_check", "network"):
    if find_spec(f"scancore.cli.{_name}"):
        _module = import_module(f"scancore.cli.{_name}")
        if _name == "network":
            app.add_typer(_module.app, name=_name)
        else:
            _passes_on = {"allow_extra_args": True, "ignore_unknown_options": True} if _name == "run" else {}
            app.command(context_settings=_passes_on)(getattr(_module, _name))


def main() -> None:
    try:
        app(prog_name="scancore")
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
    except MemoryError as error:
        sys.exit(f"scancore: out of memory. {error}")
