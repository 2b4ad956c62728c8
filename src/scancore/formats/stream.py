"""Every file and every object becomes a stream of arcs with optional values, and here a Graph.

This is the one place that says what zero, missing, negative and repeated values mean. See docs/formats.md.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, Literal

import numpy as np

from scancore.formats import two_mode
from scancore.formats.request import Request
from scancore.formats.values import REPEATS, Values, ValuesNeededError, is_entry
from scancore.graph.build import Arcs, cut, from_arc_chunks
from scancore.graph.csr import Attributes, Graph
from scancore.graph.weights import only_entries, with_weights
from scancore.support.errors import InputError

Chunk = tuple[np.ndarray, np.ndarray, np.ndarray | None]  # sources, targets, and what `Values.take` gave
Shape = Literal["list", "matrix", "table"]  # a table is a matrix if it lists every pair, and else a list

SMALLEST_FULL_MATRIX = 5

_UNREADABLE = "unreadable_weight"
_NEARLY = 0.999
_FEWEST_PAIRS = 6  # a triangle with a value of 0 is hardly a matrix


@dataclass(frozen=True)
class Stream:
    """`chunks()` may be called several times. Its ends are positions in the ascending `ids`."""

    chunks: Callable[[], Iterable[Chunk]]
    ids: np.ndarray
    shape: Shape = "list"
    declares_vertices: bool = True  # or else they are just the ends that appear
    column_ids: np.ndarray | None = None  # those of the targets, where two modes do not share one list
    headings: list[str] | None = None
    is_directed: bool = False  # only then does `forward_arcs_only` apply

    def ends(self) -> Iterator[Arcs]:
        return (chunk[:2] for chunk in self.chunks())

    def mapped(self, change: Callable[..., Chunk]) -> "Stream":
        """`change` is given the sources, the targets and the values of each chunk."""
        return replace(self, chunks=lambda: starmap(change, self.chunks()))

    def where(self, stays: Callable[..., np.ndarray | slice]) -> "Stream":
        def select(sources: np.ndarray, targets: np.ndarray, held: np.ndarray | None) -> Chunk:
            at = stays(sources, targets, held)
            return sources[at], targets[at], None if held is None else held[at]

        return self.mapped(select)


def from_ends(
    ends: Any, cells: Any, ids: np.ndarray, request: Request, place: str = "", **fields: Any
) -> Graph:
    """`ends` are the sources and the targets, or a function that yields them in batches.

    Any values, which were found in `place`, are all in memory.
    """
    held = request.values.take(cells, place)

    def chunks() -> Iterator[Chunk]:
        end = 0
        for sources, targets, *_ in ends() if callable(ends) else cut([ends]):
            start, end = end, end + len(sources)
            yield sources, targets, None if held is None else held[start:end]

    return build(Stream(chunks, ids, **fields), request)


def build(stream: Stream, request: Request) -> Graph:
    values, notes = request.values, dict[str, Any](remarks=request.remarks)
    if request.two_mode:
        notes["kinds"] = two_mode.kinds_named(stream.headings)
        stream = _in_one_mode(stream, notes["kinds"], request)
    elif request.forward_arcs_only and stream.is_directed:
        notes["backward_arcs_dropped"] = sum(int((u > v).sum()) for u, v, _ in stream.chunks())
        stream = stream.where(lambda sources, targets, _: sources <= targets)
    is_matrix = stream.shape == "matrix"
    if is_matrix and values.voids and not values.filters:
        _refuse_zero_distances(stream, values)
    stream = _entries(stream, values) if is_matrix else stream
    graph = from_arc_chunks(stream.ends, stream.ids, request.threads)
    if request.two_mode is None and stream.shape == "table":
        two_mode.ask_if_two_kinds(stream.headings, graph, stream.ends, request)
    if stream.shape == "table" and (values.place or values.question) and _lists_every_pair(stream, graph):
        if values.are_skipped:
            raise ValuesNeededError
        is_matrix = not values.question or graph.vertices >= SMALLEST_FULL_MATRIX
        if is_matrix and (entries := _entries(stream, values)) is not stream:
            stream, graph = entries, from_arc_chunks(entries.ends, entries.ids, request.threads)
            request.doubt(
                "every pair is listed, so this is a matrix, and rows with 0 or nothing in "
                f"{values.place} are no edges; --no-weights keeps them"
            )
    elif stream.shape == "table" and 2 * values.voids > values.seen and not values.filters:
        _refuse_nearly_every_pair(graph, values)
    graph.notes.update(notes)
    if is_matrix and values.low < values.high:
        graph.notes["matrix_values_differ"] = True
        if values.are_loaded and _says_strengths(stream, graph, values):
            graph.notes["values_are_strengths"] = True
    if not stream.declares_vertices:
        graph.notes["vertices_are_ends"] = True
    return _weighed(graph, stream, request, is_matrix)


def reread(graph: Graph, request: Request) -> Graph:
    """The same options, for a Graph that exists already, such as a store's."""
    values = request.values
    if values.column is not None or values.repeated == "count":
        raise InputError(
            "--weight and --repeated count need rows, and this graph has only its one set of weights"
        )
    if values.filters and graph.edges:
        require_readable_weights(graph)
        if graph.weights is None:
            raise InputError("there are no weights for --min-weight")
        if (lacking := np.flatnonzero(np.isnan(graph.weights))).size:
            ends = [np.searchsorted(graph.offsets, lacking[0], "right") - 1, graph.neighbours[lacking[0]]]
            u, v = graph.ids[graph.id_positions()[ends]].tolist()
            raise InputError(f"the edge between {u!r} and {v!r} has no weight, which --min-weight needs")
        graph = _heavy(graph, replace(request, remarks=[*graph.notes.get("remarks", [])]), graph.degrees == 0)
    if values.ignored:
        notes = {
            key: note for key, note in graph.notes.items() if key not in ("matrix_values_differ", _UNREADABLE)
        }
        return graph.but(weights=None, notes=notes)
    return graph


def require_readable_weights(graph: Graph) -> None:
    """For whatever depends on them. The counts do not, so the reader lets such a file pass."""
    if cause := graph.notes.get(_UNREADABLE):
        raise InputError(f"{cause}; write it as a plain number, or use --no-weights")


def with_attributes(
    graph: Graph, ids: np.ndarray, positions: np.ndarray, ends: np.ndarray, of_vertices: list, of_arcs: list
) -> Graph:
    """The attributes go with the first of the vertices' `positions` and of the arcs' `ends` in `ids`."""
    vertices = zip(ids[positions[: len(of_vertices)]].tolist(), of_vertices, strict=True)
    edges = zip(*ids[ends[:, : len(of_arcs)]].tolist(), of_arcs, strict=True)
    kept = Attributes([row for row in vertices if row[1]], [row for row in edges if row[2]])
    return graph.but(attributes=kept) if any(kept) else graph


def _in_one_mode(stream: Stream, kinds: list[str], request: Request) -> Stream:
    """A two-mode input goes on as a one-mode one, whose ids say which kind they are."""
    column_ids = stream.ids if stream.column_ids is None else stream.column_ids
    used = None if stream.declares_vertices else two_mode.mentions(len(stream.ids), stream.ends)[:2] > 0
    ids, of_row, of_column = two_mode.join(kinds, stream.ids, column_ids, used)
    request.remark(f"there are two kinds of vertex, whose ids start with {kinds[0]}: and {kinds[1]}:")
    return replace(stream.mapped(lambda u, v, held: (of_row[u], of_column[v], held)), ids=ids)


def _entries(stream: Stream, values: Values) -> Stream:
    values.require_numbers()
    if not values.voids:
        return stream
    return stream.where(lambda _u, _v, held: slice(None) if held is None else is_entry(held))


def _refuse_zero_distances(stream: Stream, values: Values) -> None:
    """A sparse matrix with equally long rows lists nearest neighbours, and 0 is the nearest of all."""
    in_row, _, on_diagonal = two_mode.mentions(len(stream.ids), stream.ends)
    if values.voids > on_diagonal.sum() and 1 < in_row.min() == in_row.max() < len(in_row) - 1:
        raise InputError(
            f"each row of the matrix stores {in_row[0]} entries, and some are 0; use --no-weights if they "
            "are distances, so that equal points are neighbours, or --min-weight 0 if a 0 is no edge"
        )


def is_complete(graph: Graph) -> bool:
    return 2 * graph.edges == graph.vertices * (graph.vertices - 1)


def _lists_every_pair(stream: Stream, graph: Graph) -> bool:
    """Of all its vertices, or of one from each of two sets."""
    if graph.edges + graph.notes["loops_dropped"] + graph.notes["repeats_dropped"] < _FEWEST_PAIRS:
        return False
    if is_complete(graph):
        return graph.vertices > 2 and (graph.vertices > 3 or graph.notes["loops_dropped"] in (0, 3))
    few, many = int(graph.degrees.min()), int(graph.degrees.max())
    if few < 2 or few + many != graph.vertices or few * many != graph.edges:
        return False
    is_source, is_target = two_mode.mentions(graph.vertices, stream.ends)[:2] > 0
    return not (is_source & is_target).any()


def _says_strengths(stream: Stream, graph: Graph, values: Values) -> bool:
    """They are called weights, or each vertex is most like itself."""
    if values.column is not None or "weight" in values.place.casefold():
        return True
    if graph.notes["loops_dropped"] < graph.vertices:
        return False
    diagonal = np.concatenate([held[u == v] for u, v, held in stream.chunks()])  # type: ignore[index]
    return bool(diagonal.min() >= _NEARLY * values.high)


def _refuse_nearly_every_pair(graph: Graph, values: Values) -> None:
    """One misspelt name must not turn a matrix of zeros into a clique."""
    if graph.vertices >= 10 and 2 * graph.edges >= 0.8 * graph.vertices * (graph.vertices - 1):
        raise InputError(
            f"nearly every pair is listed, and most have 0 or nothing in {values.place}; list them all "
            "if this is a matrix, drop rows with --min-weight, or keep them with --no-weights"
        )


def _weighed(graph: Graph, stream: Stream, request: Request, is_matrix: bool) -> Graph:
    values = request.values
    if values.repeated == "count":
        if is_matrix:
            raise InputError("--repeated count is for lists of edges, and this is a matrix")
        # All the rows of an edge go in one direction, so that they add up.
        stream = stream.mapped(lambda u, v, _: (np.minimum(u, v), np.maximum(u, v), np.ones(len(u))))
        values.ignored, values.place = False, ""
        values.low = values.high = 1
    if values.filters or values.column is not None:
        values.require_numbers()
    if values.wanted and values.are_weights and values.unreadable:
        graph.notes[_UNREADABLE] = values.unreadable
        request.doubt(f"{values.unreadable}, so that edge has no weight")
    has_numbers = values.low <= values.high or (values.voids and not is_matrix and not values.lacking)
    if values.filters and values.lacking and not is_matrix and has_numbers:
        raise InputError(f"{values.lacking}, which --min-weight needs")
    if (values.filters or values.column is not None) and graph.edges and not has_numbers:
        raise InputError(
            f"there are no weights{values.place and ' in '}{values.place} for --min-weight or --weight"
        )
    are_ones = values.low == values.high == 1 and (is_matrix or not values.voids)
    if (
        values.are_loaded
        and has_numbers
        and (values.filters or not are_ones or graph.notes["repeats_dropped"])
    ):
        arcs = ((u, v, np.ones(len(u)) if held is None else held) for u, v, held in stream.chunks())
        graph = with_weights(graph, arcs, REPEATS[values.repeated], request.threads)
    if values.filters and has_numbers:
        looped = np.zeros(graph.vertices, bool)
        for u, v, held in stream.chunks() if graph.notes["loops_dropped"] else ():
            looped[u[(u == v) & (held >= values.least)]] = True  # type: ignore[operator]
        graph = _heavy(graph, request, looped)
    elif has_numbers and values.are_weights and not are_ones:
        verb = "were read" if values.wanted else "are ignored, as every edge counts alike"
        request.remark(f"the weights in {values.place} {verb}")
    is_weighted = values.wanted and values.are_weights and graph.weights is not None
    return graph if is_weighted and (graph.weights != 1).any() else graph.but(weights=None)  # type: ignore[union-attr]


def _heavy(graph: Graph, request: Request, is_named_anyway: np.ndarray) -> Graph:
    """As if the other edges had not been listed."""
    values = request.values
    assert graph.weights is not None and values.least is not None
    lasting = is_named_anyway | (not graph.notes.get("vertices_are_ends"))
    heavy = only_entries(graph, graph.weights >= values.least, lasting)
    request.remark(
        f"kept the {heavy.edges:,} of {graph.edges:,} edges whose weight{values.place and ' in '}"
        f"{values.place} is at least {values.least:g}"
    )
    heavy.notes["remarks"] = request.remarks
    if "matrix_values_differ" in heavy.notes:
        heavy.notes["values_are_strengths"] = True
    for outdated in ("fingerprint", "known_triangles", "known_exactly"):
        heavy.notes.pop(outdated, None)
    return heavy
