"""The table of commands, and the one place where an error becomes a message."""

import gc
import logging
import sys
from typing import Annotated

import typer

from scancore import __version__
from scancore.cli import network
from scancore.cli.address_limit import naming_the_limit, require_room_to_start
from scancore.cli.analysis import communities, similar, truss
from scancore.cli.cluster import cluster
from scancore.cli.convert import convert
from scancore.cli.count import count
from scancore.cli.gpu_check import gpu_check
from scancore.cli.info import info
from scancore.cli.results import compare, report
from scancore.cli.run import run
from scancore.cli.sweep import sweep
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
    require_room_to_start()


for _command in (
    info,
    count,
    communities,
    cluster,
    sweep,
    truss,
    similar,
    convert,
    gpu_check,
    compare,
    report,
):
    app.command()(_command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
app.add_typer(network.app, name="network")


def main() -> None:
    gc.set_threshold(100_000)  # on a small graph, collecting while numba loads is much of the run
    notices = logging.getLogger("scancore")
    notices.setLevel(logging.INFO)
    notices.addHandler(logging.StreamHandler())
    try:
        with naming_the_limit():
            app(prog_name="scancore")
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
    except MemoryError as error:
        sys.exit(f"scancore: out of memory. {error}")
    finally:
        gc.freeze()  # and so is collecting at exit
