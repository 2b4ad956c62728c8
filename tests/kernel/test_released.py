"""Programs written against release 0.1 keep working."""

import inspect
from dataclasses import replace
from itertools import combinations
from pkgutil import resolve_name

import numpy as np
import pytest

import scancore
from scancore.kernel.contract import NOT_OWNED, Node, Options
from scancore.kernel.registry import KERNELS
from tests.support.graphs import make_graph


@pytest.mark.parametrize(
    "path",
    [
        *(f"kernel.contract:{name}" for name in ("BALANCES", "CountFunction", "KernelRun", "timed")),
        *(f"kernel.registry:{name}" for name in ("entry_point", "is_cuda")),
        *(
            "cpu.bitmap:count",
            "cuda.baseline:count",
            "cuda.language:kernel",
            "cuda.published:PublishedVariant",
        ),
        *("cuda.emulator.device:EmulatedDevice", "graph.generators:generate", "network.tree:Tree"),
        *(
            "mpi.collectives:Collectives",
            "mpi.collectives:Network",
            "mpi.world:job",
            "network.placement:reorder",
        ),
    ],
)
def test_a_documented_name_is_where_it_was(path):
    assert resolve_name(f"scancore.{path}")


@pytest.mark.parametrize("kernel", ["cpu-merge", "cpu-bitmap", "cpu-pivot"])
def test_options_still_take_rows_and_a_node(kernel):
    graph, count = make_graph(combinations(range(4), 2)), resolve_name(KERNELS[kernel])
    first_row = Options(1, 1, None, "static", False, 0, (0, 1), Node())
    assert count(graph, first_row, None).counts.tolist() == [2, 2, 2]
    assert count(graph, replace(first_row, rows=(3, 4)), None).counts.tolist() == [NOT_OWNED] * 3
    assert len(count(graph, replace(first_row, rows=None), None).counts) == 12
    assert first_row.node.zeros(2, np.int64).tolist() == [0, 0]


def test_results_take_their_fields_and_arguments_as_before(tmp_path):
    assert " ".join(inspect.signature(scancore.Counts).parameters) == (
        "graph entry_counts kernel passes threads seconds details"
    )
    assert " ".join(inspect.signature(scancore.Clustering).parameters) == (
        "graph rule assignment kernel seconds details"
    )
    counts = scancore.count([(1, 2), (2, 3), (1, 3)])
    counts.write(tmp_path / "by place.csv", ["jaccard"])
    counts.write(path=tmp_path / "by name.csv", scores="jaccard")
    assert {file.read_text().split()[0] for file in tmp_path.iterdir()} == {"u,v,common,jaccard"}
    assert list(counts.to_pandas(scores=["similarity"])) == ["u", "v", "common", "similarity"]
