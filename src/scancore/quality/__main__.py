"""The commands that the rules of workflow/rules/quality.smk call."""

import json
import sys
from pathlib import Path

import numpy as np
import typer

from scancore.graph import store
from scancore.graph.csr import Graph
from scancore.quality.labels import known_groups
from scancore.quality.scores import scores
from scancore.support.errors import ScancoreError
from scancore.support.files import atomic_output

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def labelled(source: Path, name: str, output: Path, labels: Path = Path(), threads: int = 1) -> None:
    graph = store.load(source, threads)
    _record("labelled", name, graph, known_groups(graph, labels), output, threads)


@app.command()
def lfr(n: int, k: int, mixing: float, seed: int, output: Path, threads: int = 1) -> None:
    from scancore.graph.generators.planted import planted

    _record("lfr", f"LFR, mixing {mixing:g}", *planted(n, k, mixing, seed), output, threads)


@app.command()
def summary(folder: Path, records: list[Path]) -> None:
    from scancore.quality.summary import write_summary

    write_summary([json.loads(path.read_bytes()) for path in records], folder)


def _record(kind: str, name: str, graph: Graph, known: np.ndarray, output: Path, threads: int) -> None:
    sizes = {"vertices": graph.vertices, "edges": graph.edges, "scored_vertices": int((known >= 0).sum())}
    with atomic_output(output) as scratch:
        scratch.write_text(
            json.dumps({"kind": kind, "graph": name, **sizes, "scores": scores(graph, known, threads)})
        )


if __name__ == "__main__":
    try:
        app()
    except (ScancoreError, OSError, MemoryError) as error:
        sys.exit(f"scancore: {str(error) or 'out of memory'}")
