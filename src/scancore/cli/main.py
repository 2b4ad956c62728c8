"""The table of commands, and the one place where an error becomes a message."""

import sys

import typer

from scancore.support.errors import ScancoreError

app = typer.Typer(
    help="Exact common-neighbour counting and SCAN clustering on big graphs.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def _root() -> None:
    pass


def main() -> None:
    try:
        app(prog_name="scancore")
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
    except MemoryError as error:
        sys.exit(f"scancore: out of memory. {error}")
