"""scancore sweep"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scancore.cli import running
from scancore.cli.outputs import check_outputs
from scancore.cli.reading import Source, reads_a_graph

if TYPE_CHECKING:
    from scancore.api.grid import Sweep


@reads_a_graph
def sweep(
    source: Source,
    eps: Annotated[
        str, typer.Option(metavar="A,B,...", help="Values of eps.")
    ] = "0.2,0.3,0.4,0.5,0.6,0.7,0.8",
    mu: Annotated[str, typer.Option(metavar="A,B,...", help="Values of mu.")] = "2,5,10",
    output: running.OutputOption = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw heat maps: PNG, PDF or SVG.")
    ] = None,
    kernel: running.KernelOption = "auto",
    threads: running.ThreadsOption = None,
    gpus: running.GpusOption = 1,
    gpu_memory: running.GpuMemoryOption = None,
    balance: running.BalanceOption = "static",
    emulate: running.EmulateOption = False,
    as_json: running.JsonOption = False,
) -> None:
    """Count once, cluster at every (eps, mu) of a grid, and suggest one."""
    from scancore.api.dispatch import count_with, make_options
    from scancore.api.grid import parse_grid
    from scancore.kernel.contract import timed

    grid = parse_grid(_items(eps), [int(item) if item.isdecimal() else item for item in _items(mu)])  # type: ignore[misc]
    options = make_options(kernel, threads, gpus, gpu_memory, balance, emulate)
    check_outputs([source.path], [output], as_json, others=[plot])
    if plot:
        from scancore.api.figures import check_plot_path

        check_plot_path(plot)
    seconds = dict[str, float]()
    with timed(seconds, "read"):
        opened = source.open(threads)
    counts = count_with(opened, kernel, options)
    result = counts.sweep_over(grid)
    if output:
        result.write(output)
    if plot:
        result.plot(plot)
    figures = result.figures() | running.run_figures(seconds | result.seconds, emulate, counts.details)
    running.show(figures, as_json, [output], _table(result))


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _table(result: "Sweep") -> str:
    lines = ["", "", "    eps     mu   clusters      cores   coverage modularity"]
    for point in result.points:
        counts = f"{point.eps:>7g}{point.mu:>7}{point.clusters:>11,}{point.cores:>11,}"
        lines.append(f"{counts}{point.coverage:>11.3f}{point.modularity:>z11.3f}")
    if best := result.suggested:
        return "\n".join(
            [*lines, "", f"Suggested, for the highest modularity: --eps {best.eps} --mu {best.mu}"]
        )
    return "\n".join([*lines, "", "No setting gives a cluster; try a lower eps or mu."])
