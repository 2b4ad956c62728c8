"""The key `figures`, and what else a paper needs of the tables."""

import networkx as nx

import scancore
from scancore.study.datasets.work import work_of
from scancore.study.report.figures import Figures
from scancore.study.report.grouping import sections
from scancore.study.report.plots import panels_of
from scancore.study.report.plots.sheet import sheet
from scancore.study.report.tables import documents, write_tables
from tests.support.records import like_published, record

CHOSEN = Figures("column", {"webgraph_it": "It", "snap_orkut": None}, {"cuda-4-8": "4x8", "cuda-2-16": "Two"})


def tables(name, records):
    (only,) = documents(sections(records))[name].chapters.values()
    return only


def test_the_config_chooses_orders_and_names(tmp_path):
    runs = like_published(["snap_orkut", "snap_pokec", "webgraph_it"])
    figure = sheet(panels_of(CHOSEN.shown(runs))["overview"], "", CHOSEN)
    labels = [
        label.get_text() for label in figure.axes[0].get_xticklabels() + figure.axes[0].get_yticklabels()
    ]
    assert (labels, figure.get_figwidth()) == (["4x8", "Two", "It", "snap_orkut"], 3.4)
    write_tables(runs, tmp_path, CHOSEN)
    for name in ("summary", "comparisons", "core_checking", "published"):
        latex = (tmp_path / f"{name}.tex").read_text()
        assert "4x8" in latex and "\\begin{table}" in latex, name
        assert "pokec" not in latex and "cuda-1-32" not in latex, name
    assert "snap_pokec" in (tmp_path / "summary.md").read_text()


def test_the_whole_study_has_a_mean_and_narrow_tables():
    runs = like_published(gpus=(1, 2, 4, 8))
    figure = sheet(panels_of(runs)["gpu_scaling"], "", Figures())
    assert len(figure.axes) == 8 and "Mean of 18" in [text.get_text() for text in figure.texts]
    assert [len(table.headings) for table in tables("summary", runs)] == [8] * 4


def test_speed_memory_and_a_shared_node_stand_beside_a_time():
    rounds = [{"machine": "", "run": "one", "queue": "slurm", "node": "shared"}] * 3
    run = record("cuda-4-8", 2, edges=10**7, details={"peak_device_bytes": 3 << 30}, rounds=rounds)
    (row,) = tables("core_checking", [run])[0].rows
    assert (row[0], *row[-2:]) == ("cuda-4-8 (shared node)", "5.00", "3.00 GiB")


def test_a_datasets_row_has_the_work_of_merging_and_of_the_pivot():
    theirs = nx.karate_club_graph()
    rank = {v: (degree, v) for v, degree in theirs.degree}
    pivoting = sum(
        rank[w] > min(rank[u], rank[v]) for u, v in theirs.edges for w in theirs[min(u, v, key=rank.get)]
    )
    merging = sum(theirs.degree(u) + theirs.degree(v) for u, v in theirs.edges)
    notes = work_of(scancore.as_graph(theirs), 2)
    assert notes == {"highest_degree": 17, "merge_work": merging, "pivot_work": pivoting}
    run = record(vertices=34, edges=78, triangles=45, graph_notes=notes)
    (row,) = tables("datasets", [run])[0].rows
    assert row == ["g", "34", "78", "17", "45", f"{merging / 78:.1f}", f"{pivoting / 78:.2f}"]
