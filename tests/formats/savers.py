"""Save a NetworkX graph as other tools do. Each saver takes the graph, a folder and a source of randomness.

It returns the path. The vertices are the integers from 1 for the savers in NUMBERED, and anything otherwise.
"""

import io
import tarfile
import zipfile

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

ANY_IDS, NUMBERED, MAY_BE_REFUSED = {}, {}, set()


def saver(table, name, may_be_refused=False):
    def enter(save):
        def saved(graph, folder, random):
            path = folder / name
            content = save(graph, path, random)
            if isinstance(content, list):
                path.write_bytes("".join(f"{line}{random.ending}" for line in content).encode())
            return path

        table[name] = saved
        MAY_BE_REFUSED.update([name] * may_be_refused)
        return save

    return enter


def rows(graph, random, pattern):
    """The pattern may use u, v, a weight w, a rising time t and the row's number."""
    edges = list(graph.edges)
    if random.random() < 0.5:
        edges = [edge[:: random.choice([1, -1])] for edge in random.sample(edges, len(edges))]
    times = np.cumsum([random.choice([0, 20, 40]) for _ in edges]) + random.choice([0, 28800, 1_600_000_000])
    return [
        pattern.format(u=u, v=v, w=random.randint(1, 3), t=time, row=row)
        for row, ((u, v), time) in enumerate(zip(edges, times, strict=True))
    ]


def frame(graph, columns):
    return pd.DataFrame(list(graph.edges), columns=columns)


for name, top, pattern, may_be_refused in [
    ("plain.txt", [], "{u} {v}", True),
    ("weights.tsv", [], "{u}\t{v}\t{w}", True),
    ("temporal.txt", [], "{u} {v} {w} {t}", True),
    ("contacts.dat", [], "{t} {u} {v}", True),
    ("dated.csv", [], "2024-01-0{w},{u},{v}", True),
    ("counted.csv", [], "{row},{u},{v}", True),
    ("triples.tsv", [], "{u}\tknows\t{v}", True),
    ("arrows.txt", [], "{u} -> {v}", True),
    ("unknown.csv", ["wer;wen"], "{u};{v}", True),
    ("numbered.csv", ["id,wer,wen"], "{row},{u},{v}", True),
    ("tij.tsv", ["t\ti\tj"], "{t}\t{u}\t{v}", False),
    ("genes.csv", ["time,gene1,gene2"], "{t},{u},{v}", False),
    ("titled.csv", ["Calls in May", "", "Caller;Callee;Minutes"], "{u};{v};{w},5", False),
    ("triples.csv", ["head,relation,tail"], "{u},knows,{v}", False),
    ("ldbc.csv", ["creationDate|Person1Id|Person2Id"], "2010-03-0{w}T10:00|{u}|{v}", False),
    ("ldbc_old.csv", ["Person.id|Person.id|creationDate"], "{u}|{v}|{t}", False),
    ("neo4j.csv", [":TYPE,:END_ID(P),n:int,:START_ID(P)"], "KNOWS,{v},{w},{u}", False),
    ("string.tsv", ["#node1\tnode2\tscore"], "{u}\t{v}\t0.{w}", False),
    (
        "biogrid.txt",
        ["#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B"],
        "{t}\t{u}\t{v}",
        False,
    ),
    ("r.txt", ['"from" "to"'], '"{row}" "{u}" "{v}"', False),
    ("pairs.sif", [], "{u}\tbinds\t{v}", False),
]:
    saver(ANY_IDS, name, may_be_refused)(
        lambda graph, _, random, top=top, p=pattern: top + rows(graph, random, p)
    )

for name, save in {
    "pandas.csv": lambda graph, path, _: frame(graph, None).to_csv(path),
    "filtered.csv": lambda graph, path, _: frame(graph, ["a", "b"]).rename(lambda row: 3 * row).to_csv(path),
    "edges.xlsx": lambda graph, path, _: frame(graph, ["Source", "Target"]).to_excel(path, startrow=2),
    "edges.parquet": lambda graph, path, _: frame(graph, ["x", "y"]).to_parquet(path),
    "matrix.csv": lambda graph, path, _: nx.to_pandas_adjacency(graph).to_csv(path),
    "matrix.tsv": lambda graph, path, _: nx.to_pandas_adjacency(graph).to_csv(
        path, sep="\t", index_label=False
    ),
    "matrix.xlsx": lambda graph, path, _: nx.to_pandas_adjacency(graph).to_excel(path),
    "lists.adjlist": lambda graph, path, _: nx.write_adjlist(graph, path),
    "both_ways.csv": lambda graph, *_: [",".join(map(str, [u, *graph[u]])) for u in graph],
    "colons.txt": lambda graph, *_: [f"{u}: {', '.join(map(str, graph[u]))}" for u in graph],
    "lists.sif": lambda graph, *_: [" ".join(map(str, [u, "pp", *graph[u]])) for u in graph],
    "nx.gml": lambda graph, path, _: nx.write_gml(graph, path),
    "nx.graphml": lambda graph, path, _: nx.write_graphml(graph, path),
    "nx.gexf.gz": lambda graph, path, _: nx.write_gexf(graph, path),
    "nx.net": lambda graph, path, _: nx.write_pajek(graph, path),
    "igraph.graphml": lambda graph, path, _: named_igraph(graph).write_graphml(str(path)),
    "igraph.gml": lambda graph, path, _: named_igraph(graph).write_gml(str(path)),
}.items():
    saver(ANY_IDS, name)(save)
saver(ANY_IDS, "one_way.txt", True)(lambda graph, *_: list(nx.generate_adjlist(graph)))


def named_igraph(graph):
    theirs = igraph.Graph.TupleList([(str(u), str(v)) for u, v in graph.edges])
    theirs.es["weight"] = 1e-5
    return theirs


@saver(ANY_IDS, "embedded.dl")
def _(graph, _, random):
    return [
        f"DL n = {len(graph)}",
        "format = edgelist1",
        "labels embedded:",
        "data:",
        *rows(graph, random, "{u} {v} {w}"),
    ]


@saver(ANY_IDS, "spark")
def _(graph, path, random):
    path.mkdir()
    lines = rows(graph, random, "{u},{v}")
    (path / "_SUCCESS").touch()
    (path / "part-00000.csv").touch()
    for part in (1, 2, 3):
        (path / f"part-0000{part}.csv").write_text("\n".join(["src,dst", *lines[part - 1 :: 3]]))


@saver(ANY_IDS, "partitioned")
def _(graph, path, random):
    frame(graph, ["x", "y"]).assign(kind=1).to_parquet(path, partition_cols=[random.choice(["x", "kind"])])


@saver(ANY_IDS, "repository.zip")
def _(graph, path, random):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("readme.html", "<html>")
        archive.writestr("g.node_labels", "1,1")
        archive.writestr("g.edges", "\n".join(["u,v", *rows(graph, random, "{u},{v}")]))


@saver(NUMBERED, "konect.tar.bz2")
def _(graph, path, random):
    edges = "\n".join(["% sym positive", *rows(graph, random, "{u} {v} {w}")])
    with tarfile.open(path, "w:bz2") as archive:
        for name, content in {"g/README.g": "Words.", "g/ent.g.name": "a", "g/out.g": edges}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))


def dense(graph):
    return nx.to_numpy_array(graph, sorted(graph), int)


def sizes(graph):
    return f"{len(graph)} {graph.size()}"


saver(NUMBERED, "sizes.txt", True)(lambda graph, _, random: [sizes(graph), *rows(graph, random, "{u} {v}")])
saver(NUMBERED, "weights.csv", True)(lambda graph, path, _: np.savetxt(path, dense(graph) * 2.5, "%g", ","))
for name, save in {
    "costs.txt": lambda graph, _, random: [sizes(graph), *rows(graph, random, "{u} {v} -{w}")],
    "g.col": lambda graph, _, random: ["c note", f"p edge {sizes(graph)}", *rows(graph, random, "e {u} {v}")],
    "g.lg": lambda graph, _, random: [
        "t # 0",
        *(f"v {u} 7" for u in graph),
        *rows(graph, random, "e {u} {v} 0"),
    ],
    "bare.net": lambda graph, _, random: [
        f"*Vertices {len(graph)}",
        "*Arcs",
        *rows(graph, random, "{u} {v}"),
    ],
    "lists.net": lambda graph, *_: [f"*vertices {len(graph)}", "*Edgeslist", *nx.generate_adjlist(graph)],
    "matrix.net": lambda graph, *_: [
        f"*Vertices {len(graph)}",
        "*Matrix",
        *(" ".join(map(str, r)) for r in dense(graph)),
    ],
    "half.dl": lambda graph, *_: [
        f"dl n={len(graph)} format=lowerhalf diagonal=absent data:",
        *(" ".join(map(str, row[:index])) for index, row in enumerate(dense(graph))),
    ],
    "nodes.dl": lambda graph, *_: [
        f"DL N={len(graph)}",
        "FORMAT=NODELIST1",
        "DATA:",
        *nx.generate_adjlist(graph),
    ],
    "columns.npy": lambda graph, path, _: np.save(path, np.array(graph.edges).T),
    "rows.npz": lambda graph, path, _: np.savez(
        path, edge_index=np.array(graph.edges, float), x=np.ones((9, 3))
    ),
    "ends.npz": lambda graph, path, _: np.savez(path, **frame(graph, ["src", "dst"])),
    "suitesparse.mat": lambda graph, path, _: scipy.io.savemat(
        path, {"Problem": {"id": 7, "A": scipy.sparse.csc_array(dense(graph))}}
    ),
}.items():
    saver(NUMBERED, name)(save)
for name, save in {
    "bare.txt": lambda graph, path, _: np.savetxt(path, dense(graph)),
    "headed.csv": lambda graph, path, _: pd.DataFrame(dense(graph)).to_csv(path, index=False),
    "dense.npy": lambda graph, path, _: np.save(path, dense(graph)),
    "sparse.npz": lambda graph, path, _: scipy.sparse.save_npz(path, scipy.sparse.coo_array(dense(graph))),
    "ligra": lambda graph, *_: [
        *("AdjacencyGraph", len(graph), 2 * graph.size()),
        *np.cumsum([0, *dense(graph).sum(axis=1)[:-1]]),
        *dense(graph).nonzero()[1],
    ],
}.items():
    saver(NUMBERED, name)(save)
FROM_ZERO = {"bare.txt", "weights.csv", "headed.csv", "dense.npy", "sparse.npz", "ligra"}
