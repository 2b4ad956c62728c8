"""What Python users get from the readers: options, warnings, and inputs that stay safe."""

import os
import shutil
import threading
import warnings

import networkx as nx
import pytest

import scancore
from scancore.graph import store

ROWS = "w;who;whom\n5;1;2\n5;2;3\n5;3;1\n1;3;4\n"


@pytest.mark.parametrize(
    "name", ["read", "as_graph", "count", "cluster", "sweep", "communities", "truss", "coreness", "similar"]
)
def test_every_function_takes_the_readers_options(tmp_path, name):
    (path := tmp_path / "g.txt").write_text(ROWS)
    options = {
        "format": "edges-semicolon",
        "header": True,
        "columns": "who,whom",
        "weight": "w",
        "min_weight": 3,
    }
    assert getattr(scancore, name)(path, **options, **{"top": 1} if name == "similar" else {}).edges == 3


def test_counts_are_made_again_only_if_edges_are_dropped():
    counts = scancore.count([(1, 2, 5), (2, 3, 5), (3, 1, 1), (3, 4, 5)])
    assert (
        scancore.count(counts) is counts
        and scancore.count(counts, weights=False).entry_counts is counts.entry_counts
    )
    assert (counts.triangles, scancore.count(counts, min_weight=2).triangles) == (1, 0)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Friends\n1 2\n2 3\n", "skipped line 1 as a title"),
        ("Ann,Bob\nCy,Di\n", "if it is a header, use header=True"),
        ("1,2\n2,3\n#3,4\n", 'use format="edges-names"'),
    ],
)
def test_a_doubtful_reading_warns_once_at_the_callers_line(tmp_path, content, words):
    (path := tmp_path / "g.txt").write_text(content)
    with pytest.warns(scancore.ReadingWarning, match=words) as caught:
        scancore.communities(scancore.count(path))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_header_a_comment_and_weights_do_not_warn(tmp_path):
    (path := tmp_path / "g.csv").write_text("# calls\nsource,target,weight\na,b,2\n# more\nb,c,3\nb,a,1\n")
    with warnings.catch_warnings(action="error"):
        assert scancore.count(path).edges == 2


def test_what_a_message_quotes_is_not_reworded(tmp_path):
    (path := tmp_path / "--header.txt").write_text("1 2\n3 4\n--header\n")
    with pytest.raises(scancore.InputError, match=r"/--header\.txt: line 3.*'--header'"):
        scancore.read(path)


@pytest.mark.parametrize("name", ["count", "cluster", "sweep", "communities", "truss", "coreness"])
def test_write_never_replaces_the_input(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.tsv").write_text("1 2\n")
    result = getattr(scancore, name)(scancore.read("g.tsv"))
    monkeypatch.chdir("/")
    with pytest.raises(scancore.InputError, match="it is also the input"):
        result.write(tmp_path / "g.tsv")
    assert (tmp_path / "g.tsv").read_text() == "1 2\n"


def test_similar_takes_its_own_result_as_pairs_and_does_not_replace_it(tmp_path):
    edges = [("@ann", "=bo"), ("=bo", "-cy"), ("-cy", "di"), ("di", "@ann")]
    (first := scancore.similar(edges, top=1)).write(path := tmp_path / "pairs.csv")
    again = scancore.similar(edges, pairs=path)
    assert "'@ann" in path.read_text() and again.to_pandas().equals(first.to_pandas())
    with pytest.raises(scancore.InputError, match="it is also the input"):
        again.write(path)


def test_two_threads_that_write_one_path_leave_one_whole_result(tmp_path):
    results = [scancore.count(nx.path_graph(size)) for size in (30_000, 40_000)]
    for number, result in enumerate(results):
        result.write(tmp_path / f"{number}.tsv")
    threads = [threading.Thread(target=result.write, args=[tmp_path / "both.tsv"]) for result in results * 3]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert (tmp_path / "both.tsv").read_bytes() in [(tmp_path / f"{n}.tsv").read_bytes() for n in (0, 1)]
    assert len(list(tmp_path.iterdir())) == 3


@pytest.fixture
def two_files(tmp_path):
    for name, size in (("g.counts", 60), ("other.counts", 5)):
        scancore.count([(u, v, u + 2) for u, v in nx.complete_graph(size).edges] + [(0, 99, 1)]).write(
            tmp_path / name
        )
    return tmp_path / "g.counts", tmp_path / "other.counts"


def test_a_small_store_outlives_being_overwritten(two_files):
    counts = scancore.count(two_files[0])
    shutil.copyfile(*two_files[::-1])
    assert counts.triangles == 34220 and counts.truss().max_trussness == 60
    with pytest.raises(scancore.InputError, match="overwritten"):
        _ = counts.graph.weights  # they had not been loaded


@pytest.mark.parametrize("keeps_its_size", [False, True])
def test_a_mapped_store_that_is_overwritten_gives_an_error(two_files, monkeypatch, keeps_its_size):
    monkeypatch.setattr(store, "COPIED_BYTES", 0)
    os.utime(two_files[0], (0, 0))
    counts = scancore.count(graph := scancore.read(two_files[0]))
    two_files[0].write_bytes(
        two_files[1].read_bytes().ljust(keeps_its_size * two_files[0].stat().st_size, b"\7")
    )
    for use in (lambda: counts.triangles, counts.cluster, counts.to_pandas, lambda: scancore.truss(graph)):
        with pytest.raises(scancore.InputError, match=r"g\.counts: the store has been overwritten"):
            use()


def test_a_mapped_store_may_be_touched_or_replaced(two_files, monkeypatch):
    monkeypatch.setattr(store, "COPIED_BYTES", 0)
    graph = scancore.read(two_files[0])
    os.utime(two_files[0], (0, 0))
    two_files[1].replace(two_files[0])
    assert scancore.count(graph).triangles == 34220 and graph.weights.max() == 60


def test_an_answer_that_cannot_fit_is_refused_before_it_is_sought(monkeypatch):
    from scancore.analysis.pairs import best
    from scancore.support import memory

    graph = scancore.as_graph(
        nx.gnm_random_graph(4000, 60_000, seed=0)
    )  # each reaches about 800 in two steps
    for module in (best, memory):
        monkeypatch.setattr(module, "available_memory", lambda: 80 << 20)
    with pytest.raises(scancore.OutOfMemoryError, match="similar pairs"):
        scancore.similar(graph, top=100_000)
