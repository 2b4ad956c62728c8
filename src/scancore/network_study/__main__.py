"""What the workflow's network rules call: python -m scancore.network_study PART STEM."""

import sys
from importlib import import_module
from pathlib import Path

import typer

from scancore.network_study import cases, tools
from scancore.network_study.findings import Findings
from scancore.support.errors import InputError, ScancoreError

PARTS = ("link_load", "hop_bytes", *tools.SIMULATED_PARTS)


def study(
    part: str, stem: Path, graph: Path | None = None, threads: int = 1, most_ranks: int = cases.MOST_MODELLED
) -> None:
    """Write STEM.md, .tex, .csv, .png and .pdf. graph_traffic takes a store, and names it after STEM."""
    if part not in PARTS or (graph is None) == (part == "graph_traffic"):
        raise InputError(f"choose one of {', '.join(PARTS)}; the last, and only that, needs --graph")
    evaluate = import_module(f"scancore.network_study.{part}").evaluate
    if part in tools.SIMULATED_PARTS and not tools.simgrid_python():
        findings = Findings("Simulated times", [tools.NO_SIMGRID])
    elif graph is None:
        findings = evaluate(most_ranks)
    else:
        from scancore.graph import store

        findings = evaluate(store.load(graph, threads), stem.name, threads, most_ranks)
    findings.write(stem)
    for missing in {tools.NO_SIMGRID, tools.NO_SCOTCH}.intersection(findings.notes):
        print(missing, file=sys.stderr)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command()(study)
    try:
        app()
    except (ScancoreError, OSError) as error:
        sys.exit(f"scancore: {error}")
