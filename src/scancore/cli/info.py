"""scancore info"""

from time import perf_counter

from scancore.cli import running
from scancore.cli.reading import Source, reads_a_graph


@reads_a_graph
def info(
    source: Source,
    threads: running.ThreadsOption = None,
    as_json: running.JsonOption = False,
) -> None:
    """Show a graph's size and degrees, and what reading it dropped."""
    start = perf_counter()
    opened = source.open(threads)
    seconds, degrees = {"read": perf_counter() - start}, opened.degrees
    figures = {
        "format": opened.notes["format"],
        "vertices": opened.vertices,
        "edges": opened.edges,
        "isolated": int((degrees == 0).sum()),
        "mean_degree": round(2 * opened.edges / max(opened.vertices, 1), 3),
        "max_degree": int(degrees.max(initial=0)),
        "ids": "names" if opened.ids.dtype == object else "integers",
        "loops_dropped": opened.notes.get("loops_dropped", 0),
        "repeats_dropped": opened.notes.get("repeats_dropped", 0),
        "csr_bytes": opened.nbytes,
        "remarks": opened.notes.get("remarks", []),
        "seconds": seconds,
    }
    running.show(figures, as_json, [])
