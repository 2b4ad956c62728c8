"""communities, truss, coreness and similar; .counts files; and what an analyst does with the results."""

import json
import pickle
import re
from unittest.mock import patch

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from typer.testing import CliRunner

import scancore
from scancore.api import dispatch
from scancore.cli.main import app
from scancore.graph.reorder import reorder
from tests.support import oracle
from tests.support.graphs import REPOSITORY, adjacency_of, graphs

KARATE = nx.relabel_nodes(nx.karate_club_graph(), {0: "<b>$x^$", **{v: f"p{v}" for v in range(1, 34)}})
LINES = ["count", "cluster --eps 0.5 --mu 3", "communities", "truss", "coreness", "similar --top 2", "sweep"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_weighted_edgelist(KARATE, tmp_path / "g.txt")
    return tmp_path


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "columns"),
    [
        ("communities", "vertex community"),
        ("truss", "u v trussness"),
        ("coreness", "vertex coreness"),
        ("similar --best 3 --new --score adamic-adar", "u v common jaccard similarity score"),
        ("similar --top 2", "u v common jaccard similarity"),
    ],
)
def test_a_command_writes_its_table_and_says_once_what_became_of_the_weights(line, columns):
    done = run(f"{line} g.txt -o out.tsv --json")
    assert json.loads(done.stdout)["edges"] == 78 and done.stderr.count("the weights in") == 1
    assert ("were read" if line == "communities" else "are ignored") in done.stderr
    assert list(pd.read_csv("out.tsv", sep="\t")) == columns.split()
    heavy = sum(weight >= 3 for *_, weight in KARATE.edges(data="weight"))
    assert json.loads(run(f"{line} g.txt --json --min-weight 3").stdout)["edges"] == heavy


@pytest.mark.parametrize("line", LINES)
def test_a_counts_file_stands_for_the_graph_and_is_not_counted_again(line):
    run("convert g.txt g.csr --order random")
    run("count g.csr -o g.counts")
    expected = run(f"{line} g.txt -o -").stdout
    with patch.multiple(dispatch, check_cores=None, cluster_cheapest=None, pivot=None):
        assert run(f"{line} g.counts -o -").stdout == expected
        copied = scancore.count(pickle.loads(pickle.dumps(scancore.read("g.counts"))))
        assert copied.triangles == copied.common.sum() // 3 == 45


def test_a_damaged_counts_file_is_refused(folder):
    run("count g.txt -o g.counts")
    whole = (folder / "g.counts").read_bytes()
    cases = {
        whole[:-1]: "truncated",
        whole[:-1] + b"\1": "checksum of its counts",
        whole[:8] + b"\3" + whole[9:]: "version 3",
    }
    for content, cause in cases.items():
        (folder / "bad.counts").write_bytes(content)
        with pytest.raises(scancore.InputError, match=cause):
            run("truss bad.counts")


def test_the_first_version_of_the_counts_file_opens():
    counts = scancore.count(REPOSITORY / "tests/graph/samples/v1.counts")
    assert counts.to_pandas().values.tolist() == [["a", "b", 1], ["a", "c", 1], ["b", "c", 1], ["c", "d", 0]]


def test_graphml_has_the_roles_and_clusters():
    run("cluster g.txt --eps 0.5 --mu 3 -o g.graphml")
    theirs, rows = nx.read_graphml("g.graphml"), oracle.scan(oracle.adjacency(KARATE.edges), 0.5, 3)
    assert nx.utils.edges_equal(theirs.edges, KARATE.edges)
    found = [
        (vertex, data["role"], cluster)
        for vertex, data in sorted(theirs.nodes(data=True))
        for cluster in [data.get("cluster"), *filter(None, data.get("also_in", "").split("; "))]
    ]
    assert found == rows


@given(graphs(40))
def test_sizes_and_hubs_agree_with_the_oracle(graph):
    around = adjacency_of(graph)
    rows, found = oracle.scan(around, 0.6, 2), scancore.cluster(reorder(graph, "random"), 0.6, 2)
    clusters = [cluster for *_, cluster in rows if cluster is not None]
    assert found.sizes == {cluster: clusters.count(cluster) for cluster in clusters}
    assert found.hub_links == {
        hub: sorted({cluster for v, _, cluster in rows if v in around[hub] and cluster is not None})
        for hub, role, _ in rows
        if role == "hub"
    }


def test_levels_groups_and_the_summary_on_the_command_line():
    found = scancore.communities(KARATE)
    figures = json.loads(run("communities g.txt --levels -o g.csv --summary s.csv --json").stdout)
    assert pd.read_csv("g.csv").fillna("").equals(found.to_pandas(levels=True).fillna(""))
    pd.testing.assert_frame_equal(pd.read_csv("s.csv"), found.summary())
    assert (figures["levels"], figures["level"]) == (
        [level.communities for level in found.levels],
        found.level,
    )
    run("communities g.txt --groups 2 --levels -o g.graphml")
    assert len(set(nx.get_node_attributes(nx.read_graphml("g.graphml"), "community").values())) == 2
    assert "level_0" in nx.read_graphml("g.graphml").nodes["p1"]
    with pytest.raises(scancore.InputError, match="cannot make 30 communities"):
        scancore.communities("g.txt", groups=30)


def test_the_summary_shows_how_to_get_the_two_factions():
    level = re.search(r"--level (\d) gives 2\.", run("communities g.txt").stdout)[1]
    assert json.loads(run(f"communities g.txt --level {level} --json").stdout)["communities"] == 2


def test_the_legend_names_the_best_connected_members():
    found = scancore.communities(KARATE)
    for row, text in zip(found.summary().itertuples(), found.plot().legends[0].get_texts(), strict=False):
        assert (
            text.get_text()
            == f" {row.name} ({row.size}), with {', '.join(row.best_connected.split('; ')[1:3])}"
        )
    assert (
        scancore.communities(nx.caveman_graph(70, 6)).plot().legends[0].get_texts()[-1].get_text()
        == " 52 more"
    )
    assert "2,000 of the edges" in scancore.communities(nx.complete_graph(110)).plot().axes[0].get_title()


def test_the_summary_names_sizes_and_hubs():
    shown, found = run("cluster g.txt --eps 0.5 --mu 3 --hubs hubs.csv"), scancore.cluster(KARATE, 0.5, 3)
    hub, joined = next(iter(found.hub_links.items()))
    assert f"The hub {hub} joins {', '.join(joined)}." in shown.stdout and "communities" not in shown.stderr
    assert f"The largest have {max(found.sizes.values())}, " in shown.stdout
    assert pd.read_csv("hubs.csv").groupby("hub")["cluster"].agg(list).to_dict() == found.hub_links


@pytest.mark.parametrize(("setting", "remark"), [("", "one giant cluster"), ("--eps 1", "no cluster")])
def test_a_useless_clustering_points_to_communities(setting, remark):
    assert remark in (said := run(f"cluster g.txt {setting}").stderr) and "`communities`" in said


@given(graphs(40))
def test_clustering_coefficients_are_networkxs(graph):
    counts, theirs = scancore.count(reorder(graph, "random")), nx.Graph(adjacency_of(graph))
    assert counts.local_clustering.tolist() == pytest.approx([nx.clustering(theirs, v) for v in graph.ids])
    assert counts.global_clustering == pytest.approx(nx.transitivity(theirs))
    assert counts.average_clustering == pytest.approx(nx.average_clustering(theirs) if theirs else 0)


def test_a_plot_shows_the_vertices_of_a_small_graph_and_the_groups_of_a_large_one(folder):
    run("communities g.txt --plot g.svg")
    assert "&lt;b&gt;$x^$" in (folder / "g.svg").read_text()
    for graph, labels in ((KARATE, 34), (nx.caveman_graph(70, 6), 50), ([], 0)):
        assert len(scancore.communities(graph).plot().axes[0].texts) == labels


def test_results_show_in_a_notebook():
    counts = scancore.count(KARATE)
    for result in (
        counts,
        counts.cluster(),
        counts.communities(),
        counts.truss(),
        scancore.similar(counts, top=1),
    ):
        assert "<td>&lt;b&gt;$x^$</td>" in result._repr_html_() and "<b>" not in result._repr_html_()
    assert len((sweep := counts.sweep()).points) == 21 and sweep._repr_html_().count("</tr>") == 22
    assert sweep.plot()._repr_png_().startswith(b"\x89PNG")
