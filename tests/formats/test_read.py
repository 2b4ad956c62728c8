"""Compression, Parquet, and what `read` does before it reaches a reader."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scancore.formats.read import read
from scancore.support import progress
from scancore.support.errors import InputError
from tests.formats.checks import assert_graph

EDGES = [(u, (u * u + 1) % 301) for u in range(300)]
TEXT = "".join(f"{u} {v}\n" for u, v in EDGES).encode()


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), content := io.BytesIO(), row_group_size=2)
    return content.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped({"data/": b"", "data/g.txt": data, "__MACOSX/._g.txt": b"\0"}),
}


@pytest.mark.parametrize("kind", PACKERS)
def test_compression_is_recognised_by_content(load, kind):
    assert_graph(load(PACKERS[kind](TEXT)), EDGES)
    assert_graph(load(TEXT, f"g.txt.{kind}"), EDGES)


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst"])
def test_streams_joined_end_to_end_are_all_read(load, kind):
    assert_graph(load(PACKERS[kind](TEXT[:99]) + PACKERS[kind](TEXT[99:])), EDGES)


@pytest.mark.parametrize("kind", PACKERS)
def test_every_truncation_is_refused(refusal, kind):
    packed = PACKERS[kind](TEXT)
    for length in {*range(20), *range(20, len(packed), 37), len(packed) - 1}:
        assert "truncated" in refusal(packed[:length], f"g.txt.{kind}")


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst"])
def test_damage_at_the_start_of_a_later_stream_is_refused(refusal, kind):
    packed = PACKERS[kind](TEXT)
    assert "corrupt" in refusal(packed + b"?" + packed[1:])


def test_the_name_inside_an_archive_tells_the_format(load):
    assert_graph(load(zipped({"g.mtx": "3 3 1\n1 2 5\n"}), "g.zip"), [(1, 2)], [3])
    assert_graph(load(gzip.compress(b"3 1\n2\n1\n\n"), "g.graph.gz"), [(1, 2)], [3])


def test_a_format_that_is_read_in_place_is_not_streamed(refusal):
    assert "unpack it" in refusal(gzip.compress(parquet(u=[1], v=[2])))


def test_an_endless_line_is_refused_without_being_read(refusal):
    assert "line 1: the line is longer" in refusal(gzip.compress(b"1" * 2**24)[:-4])


@pytest.mark.parametrize(
    ("columns", "edges"),
    [
        ({"a": pa.array([1, 2, 5], pa.int8()), "b": [2, 2**40, 1]}, [(1, 2), (2, 2**40), (5, 1)]),
        ({"a": pa.array([2**64 - 1], pa.uint64()), "b": [3]}, [(2**64 - 1, 3)]),
        ({"w": [0.5, 1], "dst": [1.0, 2.0], "src": [7, 8]}, [(7, 1), (8, 2)]),
        ({"a": pa.array(["é", "7", "é"]).dictionary_encode(), "b": [7, 8, 8]}, ["é7", "78", "é8"]),
        ({"a": pa.array([], pa.int64()), "b": pa.array([], pa.string())}, []),
    ],
)
def test_parquet_columns(load, columns, edges):
    assert_graph(load(parquet(**columns), "g.bin"), edges)


def test_a_frames_index_that_only_labels_its_rows_is_no_end(load):
    frame = pd.DataFrame({"p": [1, 2, 3], "q": [2, 3, 1]}, pd.Index([3, 9, 1], name="key"))
    assert_graph(load(frame.to_parquet(), "g.parquet"), [(1, 2), (2, 3), (3, 1)])


def test_parquet_parts_and_chosen_columns(tmp_path):
    for part in (0, 1):
        (tmp_path / f"part-{part}.parquet").write_bytes(parquet(w=[0.5], a=[part], b=[9]))
    assert_graph(read(tmp_path, columns="b,2"), [(0, 9), (1, 9)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (parquet(a=[1, 2, 3], b=[1, 2, None]), "row 3: column 'b' is empty"),
        (parquet(a=["x", ""], b=["y", "z"]), "row 2: column 'a' is empty"),
        (parquet(a=[1, 2], b=[1, 2.5]), "row 2: column 'b' holds no exact whole number"),
        (parquet(a=[1], b=[True]), "holds bool"),
        (parquet(a=[1]), "no column 2"),
        (parquet(a=[1], b=[2])[:-9], "truncated"),
        (b"", "truncated"),
    ],
    ids=range(7),
)
def test_a_parquet_fault_is_named(refusal, content, cause):
    assert cause in refusal(content, "g.parquet")


def test_wrong_arguments_are_named(tmp_path, load, refusal):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        read(tmp_path / "absent.txt")
    with pytest.raises(InputError, match=r"has no b_degree\.bin"):
        read(tmp_path)
    with pytest.raises(InputError, match="unknown format 'dot'"):
        load(TEXT, format="dot")
    with pytest.raises(InputError, match="two names or numbers"):
        load(TEXT, columns="1")
    with pytest.raises(InputError, match="agree with the format"):
        load(TEXT, format="edges-header", header=False)
    assert "--member is for archives" in refusal(TEXT, member="a")
    assert "--columns is for edge lists" in refusal("2 2 1\n1 2\n", "g.mtx", columns="1,2")


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(load, monkeypatch, capsys, terminal):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert_graph(load(gzip.compress(TEXT)), EDGES)
    shown = capsys.readouterr().err
    assert "Reading g.txt" in shown and "Placing arcs" in shown if terminal else not shown


def test_a_pipe_is_read_and_written_without_the_slow_imports():
    program = (
        "import sys; from scancore.formats.read import read; from scancore.formats.write import write;"
        "write(read('/dev/stdin'), '-'); print(sorted({'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", program], input=gzip.compress(b"2 1\n"), capture_output=True)
    assert done.stdout == b"# Nodes: 2 Edges: 1\n1\t2\n[]\n", done.stderr
