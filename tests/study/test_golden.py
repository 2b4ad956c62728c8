"""What each version in `catalogue.VERSIONS` gives.

If a change of yours alters one of these on purpose, raise that version, and enter the new digest beside it.
Every results folder then makes those graphs again, and measures them again.
"""

import hashlib

import pytest

import scancore
from scancore.graph.generators import generate
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.study.bench import loop
from scancore.study.bench.record import Record
from scancore.study.datasets.catalogue import VERSIONS
from tests.support.graphs import sample

GOLDEN = {
    ("read", 3): "2c0c64e95369",
    ("barabasi_albert", 1): "4e1a04a72a60",
    ("lfr", 1): "4cf81922e67f",
    ("rmat", 1): "a126b92fd6a4",
    ("uniform", 1): "29377c079fd2",
    ("random", 1): "c13d6299b077",
    ("rev_deg", 1): "b75be27f4961",
    ("answer", 1): "26c6abba1c6f",
}
GOLDEN_SAMPLES = {3: "94f2ef1645fd"}  # by the version of "read"

SPECS = {
    "barabasi_albert": {"n": 3000, "m": 7},
    "lfr": {"n": 2000, "k": 12, "clustering": 0.3},
    "rmat": {"scale": 11, "edge_factor": 8},
    "uniform": {"n": 3000, "k": 9},
}
FILES = {
    "plain.txt": ("# a comment\n10 2\n2 10\n7 7\n\n2 900\n", {}),
    "forward.txt": ("1 2\n3 1\n2 3\n", {"forward_arcs_only": True}),
    "named.csv": ('source,target,weight\nann,"b, o",2\nbo,Ann,0\n007,7,-1\ncy,ann,3\n', {}),
    "heavy.csv": ("source,target,weight\na,b,2\nb,c,0.5\nc,d,3\n", {"min_weight": 1}),
    "stored.mtx": ("%%MatrixMarket matrix coordinate real general\n5 5 3\n1 2 0\n3 2 1.5\n4 4 1\n", {}),
    "lists.graph": ("4 2\n2\n1 3\n2\n\n", {}),
    "pajek.net": ('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2 4\n', {}),
}
SAMPLES = (
    *("csv/cugraph_netscience.csv", "konect/out.opsahl-powergrid", "metis/polblogs.graph"),
    *("mtx/west0067.mtx", "pscan/CA-GrQc", "snap/wiki-Vote.txt"),
)


def digest(*results):
    return hashlib.sha256(repr(results).encode()).hexdigest()[:12]


def content(graph):
    return graph.offsets.tolist(), graph.neighbours.tolist(), graph.ids[graph.id_positions()].tolist()


def made(name, folder):
    if name in SPECS:
        return content(generate({"generator": name, **SPECS[name], "seed": 3}, 2))
    if name == "read":
        for file, (text, _) in FILES.items():
            (folder / file).write_text(text)
        return [content(scancore.read(folder / file, **options)) for file, (_, options) in FILES.items()]
    graph = generate({"generator": "rmat", "scale": 9, "edge_factor": 8})
    if name != "answer":
        return content(reorder(graph, name))
    cells = (
        Record("g", "original", "cpu-pivot", task=task) for task in ("count", "core-checking", "cluster")
    )
    answers = (loop.measure(graph, cell, Options(), repeats=0) for cell in cells)
    return [(one.triangles, one.digest, one.cores_digest, one.clusters_digest) for one in answers]


@pytest.mark.parametrize("name", VERSIONS)
def test_a_version_still_gives_what_it_gave(name, tmp_path):
    assert digest(made(name, tmp_path)) == GOLDEN[name, VERSIONS[name]]


def test_real_files_are_still_read_as_they_were():
    graphs = [content(scancore.read(sample(name))) for name in SAMPLES]
    assert digest(graphs) == GOLDEN_SAMPLES[VERSIONS["read"]]
