"""The options of count and cluster that concern MPI."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scancore.support.errors import InputError

if TYPE_CHECKING:
    from scancore.mpi.commands import MpiCommand

_NETWORK = ("tree", "topology", "uplinks", "routing", "alltoall", "allgather")


def _with_mpi(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=f"With --mpi: {meaning}")


MpiOption = Annotated[
    bool, typer.Option("--mpi", help="Share the work among the ranks that mpiexec started.")
]
TreeOption = Annotated[str | None, _with_mpi("M1xM2x...", "the network's tree, from the lowest switch up.")]
TopologyOption = Annotated[Path | None, _with_mpi("FILE", "a Slurm topology file.")]
UplinksOption = Annotated[
    str | None, _with_mpi("W1,W2,...", "a switch's uplinks at each level below the top.")
]
RoutingOption = Annotated[str | None, _with_mpi("NAME", "d-mod-k (the default) or coloured.")]
AlltoallOption = Annotated[str | None, _with_mpi("NAME", "auto, mpi, optimal, skew, shift or xor.")]
AllgatherOption = Annotated[str | None, _with_mpi("NAME", "auto, mpi, ring, bruck or recursive-doubling.")]


def start(mpi: bool, *network: str | Path | None) -> AbstractContextManager["MpiCommand | None"]:
    given = {name: value for name, value in zip(_NETWORK, network, strict=True) if value is not None}
    if mpi:
        from scancore.mpi import commands

        return commands.start(**given)
    if given:
        raise InputError(f"--{next(iter(given))} needs --mpi")
    return nullcontext()
