"""Archives and folders."""

import gzip
import io
import lzma
import tarfile
import tempfile

import pandas as pd
import pytest

from scancore.formats import archive, compression
from scancore.formats.read import read
from scancore.support.errors import InputError
from tests.formats.checks import assert_graph, remarks
from tests.formats.test_read import EDGES, TEXT, parquet, zipped


def tarred(members):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as packed:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            packed.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_the_graph_is_found_among_other_files(load, refusal, pack):
    graph = load(pack({"d/README": b"x y", "d/nodes.csv": b"1,a", "d/g.txt.gz": gzip.compress(TEXT)}))
    assert_graph(graph, EDGES)
    assert "read g.txt.gz and left README, nodes.csv" in remarks(graph)
    assert_graph(load(pack({"g.parquet": parquet(a=[1], b=[2])})), [(1, 2)])
    two = pack({"d/a": b"1 2", "d/b": TEXT})
    assert "holds 2 files that could be the graph: 'a', 'b'; pick one with --member" in refusal(two)
    assert_graph(load(two, member="b"), EDGES)
    assert "b: line 2" in refusal(pack({"readme": b"", "b": b"1 2\n3\n"}))
    assert "inside an archive" in refusal(pack({"a.zip": two, "readme": b""}))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_no_member_is_written_outside_the_temporary_folder(tmp_path, refusal, pack):
    for name in ("../../escaped", str(tmp_path / "escaped"), "a/../../../escaped"):
        assert "outside" in refusal(pack({"g.txt": TEXT, "h.txt": TEXT, name: b"1 2"}))
    assert not (tmp_path / "escaped").exists()


def test_a_link_in_a_tar_is_not_followed(tmp_path, load):
    (tmp_path / "other.txt").write_text("7 8\n")
    members = {"link": str(tmp_path), "link/g.txt": TEXT, "out.g": str(tmp_path / "other.txt")}
    assert_graph(load(tarred(members), "g.tar"), EDGES)
    assert not (tmp_path / "g.txt").exists()


def test_a_damaged_tar_is_refused(refusal):
    whole = tarred({"readme": b"x", "out.g": TEXT})
    assert "truncated" in refusal(whole[:2000])
    assert "truncated" in refusal(gzip.compress(whole)[:-3])
    assert "corrupt" in refusal(whole[:1030] + b"?" + whole[1031:])


@pytest.mark.parametrize(
    "pack",
    [
        lzma.compress,
        lambda data: zipped({"g": data}),
        lambda data: gzip.compress(tarred({"g": data})),
        lambda data: zipped({f"part-{part}.gz": gzip.compress(data[: len(data) // 8]) for part in range(8)}),
    ],
)
def test_an_expansion_past_the_ratio_is_refused(monkeypatch, refusal, pack):
    monkeypatch.setattr(compression, "FREE_BYTES", 1 << 20)
    assert "more than 200 times its size" in refusal(pack(b"0 0\n" * 2**20))


def test_too_many_members_are_refused(monkeypatch, refusal):
    monkeypatch.setattr(archive, "MOST_MEMBERS", 2)
    assert "limit of 2 members" in refusal(zipped(dict.fromkeys("abc", b"1 2")))


def test_parquet_parts_are_matched_by_name_in_any_subfolder(tmp_path):
    (folder := tmp_path / "g" / "more").mkdir(parents=True)
    (folder / "b.parquet").write_bytes(parquet(w=[9], y=[3], x=[2]))
    (folder.parent / "a.parquet").write_bytes(parquet(x=[1], y=[2], w=[9]))
    assert_graph(read(folder.parent), [(1, 2), (2, 3)])
    (folder / "c.parquet").write_bytes(parquet(x=[1], z=[2]))
    with pytest.raises(InputError, match=r"c\.parquet has no column 'y'"):
        read(folder.parent)


def test_a_folder_split_by_an_end_is_not_read_by_position(tmp_path):
    for key in ("007", "7"):
        (folder := tmp_path / "g" / f"wer={key}").mkdir(parents=True)
        (folder / "part-0.parquet").write_bytes(parquet(wen=["x"], n=[5]))
    with pytest.raises(InputError, match="split by 'wer'"):
        read(tmp_path / "g")
    assert_graph(read(tmp_path / "g", columns="wer,wen"), [("007", "x"), ("7", "x")])


@pytest.mark.parametrize(("name", "cause"), [("_temporary", "not finished"), ("_delta_log", "deleted rows")])
def test_a_folder_whose_parts_are_not_the_table_is_refused(tmp_path, name, cause):
    (tmp_path / "g" / name).mkdir(parents=True)
    pd.DataFrame({"a": [1], "b": [2]}).to_parquet(tmp_path / "g" / "part-0.parquet")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "g")


def test_text_parts_must_have_one_header_and_other_files_are_named(tmp_path):
    (folder := tmp_path / "g").mkdir()
    (folder / "part-0").write_text("src,dst,w\n1,2,9\n")
    (folder / "more.csv").write_text("2,3,9\n")
    assert "and left more.csv" in remarks(read(folder))
    (folder / "part-1").write_text("w,src,dst\n9,2,3\n")
    with pytest.raises(InputError, match="part-1: its header has the columns in another order"):
        read(folder)
