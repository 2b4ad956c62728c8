"""The table of commands, and the one place where an error becomes a message."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from scancore import __version__
from scancore.cli import network, steps
from scancore.cli.analysis import communities, coreness, similar, truss
from scancore.cli.clustering import cluster, sweep
from scancore.cli.count import count, triangles
from scancore.cli.graphs import convert, info
from scancore.cli.run import run
from scancore.cli.study import compare, gpu_check, report
from scancore.study.pipeline.lock import RUN, announce_job
from scancore.support.addresses import without_secrets
from scancore.support.errors import ScancoreError
from scancore.support.memory import address_limit, format_size

_ROOM_TO_START = 400 << 20  # below it, loading numpy and numba aborts the process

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
    if RUN in os.environ:
        announce_job()
    if limit := address_limit():
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, yet it reserves room for every core
        if limit < _ROOM_TO_START:
            allowed, needed = format_size(limit), format_size(_ROOM_TO_START)
            raise MemoryError(f"`ulimit -v` allows only {allowed}; scancore needs {needed} to start")


for _command in (
    info,
    count,
    triangles,
    communities,
    cluster,
    sweep,
    truss,
    coreness,
    similar,
    convert,
    gpu_check,
    compare,
    report,
):
    app.command()(_command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
app.add_typer(network.app, name="network")
app.add_typer(steps.app, name="step")


def main() -> None:
    # With stderr closed, print would send messages to stdout, among a table's rows.
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    gc.set_threshold(100_000)  # on a small graph, collecting while numba loads is much of the run
    try:
        app(prog_name="scancore")
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {without_secrets(str(error))}")
    except MemoryError as error:
        sys.exit(f"scancore: out of memory. {error}")
    finally:
        gc.freeze()  # and so is collecting at exit
