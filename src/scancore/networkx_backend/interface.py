"""What NetworkX calls. Each result is its own in value, type and order, and other cases are declined."""

import inspect
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sized
from functools import cache, partial, wraps
from itertools import islice
from typing import TYPE_CHECKING, Any

import networkx as nx

if TYPE_CHECKING:
    from scancore.networkx_backend.converted import Converted

_FEWEST_EDGES = 50_000  # NetworkX takes about as long for them as loading the kernels does
_SHARE_ASKED = 5  # converting pays from one vertex asked for in so many, or one pair for so many edges
_PAIRS_AT_ONCE = 1 << 16
_VERSION = "scancore version"
_LOOPS = "the graph has loops"


class Held:
    """A graph in NetworkX's cache. It is converted on first use, as that loads numba."""

    __networkx_backend__ = "scancore"

    def __init__(self, source: nx.Graph) -> None:
        self.source = source
        self._converted: Converted | None = None

    @property
    def converted(self) -> "Converted":
        """NetworkX keeps its cache when an edit fails half-way, or changes the graph behind a view."""
        from scancore.networkx_backend.converted import Converted

        if nx.is_frozen(self.source) or not (self._converted and self._converted.is_like(self.source)):
            if _has_loops(self.source):
                raise NotImplementedError(_LOOPS)
            self._converted = Converted(self.source)
        return self._converted

    def __reduce__(self) -> tuple[Any, ...]:
        """As None, which NetworkX takes for no entry, so that a pickled graph opens without scancore."""
        return type(None), ()


def convert_from_nx(graph: nx.Graph, *_: Any, **__: Any) -> Held:
    return Held(graph)


def convert_to_nx(result: Any, **_: Any) -> Any:
    return result.source if isinstance(result, Held) else result


def can_run(name: str, args: tuple, kwargs: dict) -> bool | str:
    graph, given = _arguments(name, args, kwargs)
    if graph.is_directed() or graph.is_multigraph():
        return "the graph is directed, or a multigraph"
    if name == "k_truss" and type(graph) is not nx.Graph:
        return "a subclass may store its edges in its own way"
    if given.get("weight") is not None:
        return "weights are not used"
    if not isinstance(given.get("ebunch", ()), Collection | None):
        return "the pairs can be read only once"
    return _LOOPS if _asks_for_many(graph, given) and _has_loops(graph) else True


def should_run(name: str, args: tuple, kwargs: dict) -> bool | str:
    graph, given = _arguments(name, args, kwargs)
    if given.get("core_number") is not None or not _asks_for_many(graph, given):
        return "too little is asked to repay converting the graph"
    edges = sum(len(row) for _, row in graph.adjacency()) // 2
    pairs = given.get("ebunch")
    work = len(graph) ** 2 // 2 if "ebunch" in given and pairs is None else edges
    is_enough = work >= _FEWEST_EDGES and (pairs is None or _SHARE_ASKED * len(pairs) >= edges)
    return is_enough or "the graph is too small to gain"


def _unless_few(function: Callable[..., Any]) -> Callable[..., Any]:
    """Even if the backend is named: NetworkX answers a small question before the cache is checked."""

    @wraps(function)
    def answer(*args: Any, **kwargs: Any) -> Any:
        graph, given = _arguments(function.__name__, args, kwargs)
        if _asks_for_many(graph, given):
            return function(*args, **kwargs)
        return getattr(nx, function.__name__)(**given | {"G": graph}, backend="networkx")

    return answer


@_unless_few
def triangles(G: Held, nodes: Any = None) -> Any:
    return _for_nodes(G, nodes, "triangles")


@_unless_few
def clustering(G: Held, nodes: Any = None, weight: None = None) -> Any:
    return _for_nodes(G, nodes, "clustering")


@_unless_few
def average_clustering(G: Held, nodes: Any = None, weight: None = None, count_zeros: bool = True) -> float:
    values = [value for value in clustering(G, nodes).values() if value or count_zeros]
    return sum(values) / len(values)


def transitivity(G: Held) -> float:
    return G.converted.transitivity


@_unless_few
def generalized_degree(G: Held, nodes: Any = None) -> Any:
    converted, adjacency = G.converted, G.source.adj

    def of(node: Any) -> Counter:
        # A counter's order is that of this very set.
        return Counter(map(converted.common_at(node).__getitem__, set(adjacency[node]) - {node}))

    return of(nodes) if nodes in G.source else {node: of(node) for node in G.source.nbunch_iter(nodes)}


def core_number(G: Held) -> dict:
    return _for_nodes(G, None, "core_numbers")


def k_core(G: Held, k: int | None = None, core_number: dict | None = None) -> nx.Graph:
    numbers = _for_nodes(G, None, "core_numbers") if core_number is None else core_number
    return nx.k_core(G.source, k, numbers, backend="networkx")


def k_truss(G: Held, k: int) -> nx.Graph:
    rows, truss = dict(G.converted.truss(k)), nx.Graph()
    truss.graph.update(G.source.graph)
    truss.add_nodes_from((node, G.source.nodes[node]) for node in rows)
    for node, row in truss.adjacency():  # several times as quick as add_edges_from
        row.update(rows[node])
    return truss


@_unless_few
def jaccard_coefficient(G: Held, ebunch: Collection | None = None) -> Iterator[tuple]:
    return _predictions(G, ebunch, "jaccard", nx.jaccard_coefficient)


@_unless_few
def adamic_adar_index(G: Held, ebunch: Collection | None = None) -> Iterator[tuple]:
    return _predictions(G, ebunch, "adamic-adar", nx.adamic_adar_index)


@_unless_few
def resource_allocation_index(G: Held, ebunch: Collection | None = None) -> Iterator[tuple]:
    return _predictions(G, ebunch, "resource-allocation", nx.resource_allocation_index)


def _predictions(held: Held, ebunch: Collection | None, score: str, predictor: Callable) -> Iterator[tuple]:
    """NetworkX scores each pair as it is taken, so it is left all the rest once the graph has been edited."""
    graph = held.source
    by_networkx = partial(predictor, graph, backend="networkx")
    by_networkx(ebunch)  # it refuses an absent node at once, and scores nothing yet
    notes = getattr(graph, "__networkx_cache__", None)  # an edit empties it
    notes = {} if notes is None else notes
    version = notes.setdefault(_VERSION, object())

    def scored(pairs: Iterator) -> Iterator[tuple]:
        while part := list(islice(pairs, _PAIRS_AT_ONCE)):
            scores = held.converted.scores(part, score) if notes.get(_VERSION) is version else []
            theirs = by_networkx([pair for pair, value in zip(part, scores, strict=False) if value is None])
            rest = iter(part)
            for value, (u, v) in zip(scores, rest, strict=False):
                yield next(theirs) if value is None else (u, v, value)
                if notes.get(_VERSION) is not version:
                    break
            yield from by_networkx(list(rest))

    return scored(iter(nx.non_edges(graph) if ebunch is None else ebunch))


def _for_nodes(held: Held, nodes: Any, figure: str) -> Any:
    values = getattr(converted := held.converted, figure)
    if nodes is None:
        return dict(zip(held.source, values, strict=True))
    places = converted.places
    if nodes in held.source:
        return values[places[nodes]]
    return {node: values[places[node]] for node in held.source.nbunch_iter(nodes)}


@cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(globals()[name])


def _arguments(name: str, args: tuple, kwargs: dict) -> tuple[nx.Graph, dict[str, Any]]:
    bound = _signature(name).bind(*args, **kwargs)
    bound.apply_defaults()
    return convert_to_nx(bound.arguments["G"]), bound.arguments


def _asks_for_many(graph: nx.Graph, given: dict[str, Any]) -> bool:
    """A view takes long to count its nodes, so no more of them are counted than it takes to know."""
    if (asked := given.get("ebunch", given.get("nodes"))) is None:
        return True
    most = _SHARE_ASKED * (len(asked) if isinstance(asked, Sized) and asked not in graph else 1)
    return len(list(islice(graph, most + 1))) <= most


def _has_loops(graph: nx.Graph) -> bool:
    return any(node in row for node, row in graph.adjacency())
