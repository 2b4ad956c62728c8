import gzip
import hashlib
import socket
import time
import zlib
from contextlib import contextmanager
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from scancore.study.datasets import download as downloading
from scancore.study.datasets.download import DownloadError, download
from scancore.support.errors import InputError
from tests.support.server import serving

CONTENT = "".join(f"{vertex} {vertex + 1}\n" for vertex in range(10_000)).encode()
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()
PACKED = gzip.compress(CONTENT)
NO_LENGTH, GZIPPED = {"Content-Length": None}, {"Content-Encoding": "gzip"}
PAGE = b"\n<!DOCTYPE html><html><body>Please log in</body></html>"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloading, "time", SimpleNamespace(sleep=(asked := []).append))
    return asked


@pytest.fixture
def server():
    with serving(CONTENT) as running:
        yield running


@pytest.fixture
def target(tmp_path):
    return tmp_path / "new folder" / "graph.txt"


def files_beside(target):
    return sorted(path.name for path in target.parent.iterdir())


def leave_a_part(server, target, size=30_000):
    server.faults = [{"cut": size}, {"status": 404}]
    with pytest.raises(DownloadError):
        download(server.url, target)
    assert files_beside(target) == ["graph.txt.part", "graph.txt.part.json"]
    server.ranges.clear()


@pytest.mark.parametrize(
    "faults",
    [
        [],
        [{"cut": 0}, {"cut": 100}, {"cut": 9000}],
        [{"cut": 5000}] * 15,
        [{"cut": 5000}, {"ranges": False, "cut": 2000}, {"ranges": False}],
        [{"status": 302, "headers": {"Location": "/moved"}}, {"cut": 5000}] * 2,
        [{"status": 503}, {"status": 429}, {"cut": 5000}, {"status": 500}],
        [{"chunked": True, "cut": 5000}, {"chunked": True}],
        [{"body": CONTENT[::-1], "cut": 5000}],
        [{"body": CONTENT * 2, "cut": len(CONTENT) + 9}],
        [{"cut": 5000, "stall": True}],
        [{"headers": NO_LENGTH, "cut": 5000}],
        [{"headers": NO_LENGTH, "ranges": False, "cut": cut} for cut in (5000, 9000, 700, 700, None, None)],
        [{"body": b""}, {"body": b"", "headers": NO_LENGTH}],
        [{"body": CONTENT[::-1], "cut": 5000}, {"if_range": False}],
        [{"body": CONTENT[::-1], "cut": 5000, "headers": {"ETag": None}}, {"headers": {"ETag": None}}],
        [{"body": CONTENT[::-1], "cut": 5000, "headers": {"ETag": 'W/"1"'}}, {"headers": {"ETag": 'W/"1"'}}],
        [{"status": 522}, {"status": 503, "headers": {"Retry-After": "soon"}}],
        [{"cut": 90_000}, *({"ranges": False, "cut": 1000 * step} for step in range(1, 9))],
        [{"body": PACKED, "headers": GZIPPED, "cut": 5000}, {"body": PACKED, "headers": GZIPPED}],
        [
            {"body": PACKED, "headers": GZIPPED | NO_LENGTH, "ranges": False, "cut": cut}
            for cut in (900, 900, None)
        ],
        [{"body": PACKED, "headers": GZIPPED, "cut": 5000}],
        [{"body": zlib.compress(CONTENT), "headers": {"Content-Encoding": "deflate"}}],
        [{"headers": {"Content-Encoding": "UTF-8"}}],
    ],
    ids=[
        "sound",
        "cut",
        "many-cuts",
        "no-ranges",
        "redirect",
        "busy",
        "chunked",
        "changed",
        "shrunk",
        "stalled",
        *(
            "cut-without-length",
            "never-a-length",
            "empty",
            "ignores-if-range",
            "no-validator",
            "weak-validator",
        ),
        *("cloudflare", "further-from-zero", "encoded", "encoded-without-length", "encoded-once", "deflated"),
        "charset-as-encoding",
    ],
)
def test_the_whole_file_arrives_and_its_checksum_is_recorded(server, target, faults, monkeypatch):
    monkeypatch.setattr(downloading, "_TIMEOUT_S", (15, 1 if faults and "stall" in faults[0] else 60))
    server.faults = list(faults)
    assert download(server.url, target) == CHECKSUM
    assert target.read_bytes() == CONTENT
    assert not server.faults
    assert files_beside(target) == ["graph.txt", "graph.txt.sha256"]
    assert f"{CHECKSUM}  graph.txt\n" in target.with_name("graph.txt.sha256").read_text()


def test_a_later_run_fetches_only_the_rest(server, target):
    leave_a_part(server, target)
    assert download(server.url, target, CHECKSUM.upper()) == CHECKSUM
    assert server.ranges == ["bytes=29999-"]


def test_a_part_that_is_already_whole_is_not_fetched_again(server, target):
    leave_a_part(server, target)
    target.with_name("graph.txt.part").write_bytes(CONTENT)
    assert download(server.url, target) == CHECKSUM
    assert server.ranges == [f"bytes={len(CONTENT) - 1}-"]


def test_a_part_of_unknown_origin_is_not_trusted(server, target):
    target.parent.mkdir()
    target.with_name("graph.txt.part").write_bytes(b"something else")
    assert download(server.url, target) == CHECKSUM


@pytest.mark.parametrize("sent", [PACKED, gzip.compress(PACKED)], ids=["described", "packed-again"])
def test_a_gz_file_stays_a_gz_file(server, tmp_path, sent):
    server.faults = [{"body": sent, "headers": GZIPPED}]
    download(server.url, tmp_path / "graph.txt.gz")
    assert (tmp_path / "graph.txt.gz").read_bytes() == PACKED


def test_a_checksum_of_the_encoded_bytes_still_holds(server, target):
    server.faults = [{"body": PACKED, "headers": GZIPPED}]
    download(server.url, target, hashlib.sha256(PACKED).hexdigest())
    assert target.read_bytes() == PACKED


@pytest.mark.parametrize(
    ("content", "known", "fetches"),
    [(CONTENT, None, 2), (CONTENT, CHECKSUM, 1), (PACKED, None, 1)],
    ids=["text", "checksum", "trailer"],
)
def test_a_file_without_a_length_is_fetched_twice_if_nothing_else_confirms_it(
    server, target, content, known, fetches
):
    server.faults = [{"body": content, "headers": NO_LENGTH, "ranges": False}] * 3
    download(server.url, target, known)
    assert (target.read_bytes(), len(server.ranges)) == (content, fetches)


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([{"body": b""}] * 9, "an empty file"),
        ([{"body": PACKED, "cut": 5000, "headers": NO_LENGTH, "ranges": False}] * 9, "ends early"),
        (
            [{"cut": 9000 - step, "headers": NO_LENGTH, "ranges": False} for step in range(9)],
            "states no length",
        ),
        ([{"cut": cut, "ranges": False} for cut in (1000, 2000)] * 9, "was cut"),
        ([{"body": PACKED[:-9], "headers": GZIPPED}], "cut short on the server"),
        ([{"headers": GZIPPED}], "not encoded as gzip"),
        ([{"headers": {"Content-Encoding": "gzip, compress"}}], "cannot be unpacked"),
    ],
)
def test_what_is_not_known_to_be_whole_is_neither_kept_nor_pinned(server, target, faults, cause):
    server.faults = faults
    with pytest.raises(DownloadError, match=cause):
        download(server.url, target)
    assert not {"graph.txt", "graph.txt.sha256"} & set(files_beside(target))


@pytest.mark.parametrize(("age_s", "asked"), [(3600, "bytes=4999-"), (0, None)])
def test_only_an_old_date_allows_resuming(server, target, age_s, asked):
    dated = {"ETag": None, "Last-Modified": formatdate(time.time() - age_s, usegmt=True)}
    server.faults = [{"cut": 5000, "headers": dated}, {"headers": dated}]
    assert download(server.url, target) == CHECKSUM
    assert server.ranges == [None, asked]


@pytest.mark.parametrize("tag", [{}, {"ETag": None}], ids=["with a tag", "without"])
@pytest.mark.parametrize(
    ("later_date", "last_asked"), [(None, "bytes=4999-"), (formatdate(9, usegmt=True), None)]
)
def test_a_206_may_leave_out_the_date_but_not_change_it(server, target, tag, later_date, last_asked):
    dated, later = tag | {"Last-Modified": formatdate(0, usegmt=True)}, tag | {"Last-Modified": later_date}
    server.faults = [{"cut": 5000, "headers": dated}, {"headers": later, "if_range": False}]
    assert download(server.url, target) == CHECKSUM
    assert server.ranges[-1] == last_asked


def test_the_servers_wait_is_honoured(server, target, waits):
    later = formatdate(time.time() + 900, usegmt=True)
    server.faults = [
        {"status": 429, "headers": {"Retry-After": "70"}},
        {"status": 503, "headers": {"Retry-After": later}},
    ]
    download(server.url, target)
    assert waits == [70, pytest.approx(900, abs=60)]


@pytest.mark.parametrize("name", ["cnr-2000.graph", "cnr-2000.properties", "cnr-2000-hc.graph"])
def test_a_law_file_must_match_its_md5sums(server, target, name):
    url = server.url.replace("graph.txt", f"cnr-2000/{name}")
    listing = f"{'0' * 32}  other-{name}\n{hashlib.md5(CONTENT).hexdigest()}  {name}\n"
    server.listings["/cnr-2000/cnr-2000.md5sums"] = listing.encode()
    server.faults = [{"body": CONTENT[::-1]}]
    with pytest.raises(DownloadError, match="md5sums file beside it says"):
        download(url, target)
    assert files_beside(target) == []
    assert download(url, target) == CHECKSUM


def test_a_graph_file_needs_no_md5sums(server, target):
    assert download(server.url.replace(".txt", ".graph"), target) == CHECKSUM


def test_the_waits_double_and_the_attempts_end(server, target, waits):
    server.faults = [{"status": 503}] * 9
    with pytest.raises(DownloadError, match=r"503 Service Unavailable \(5 attempts\)"):
        download(server.url, target)
    assert waits == [1, 2, 4, 8]


def test_a_server_that_always_cuts_and_never_resumes_is_given_up(server, target):
    server.faults = [{"cut": 5000, "ranges": False}] * 9
    with pytest.raises(DownloadError, match="the connection was cut"):
        download(server.url, target)
    assert not target.exists()


def test_a_refused_connection_is_named(target):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(DownloadError, match="Connection refused"):
            download(f"http://127.0.0.1:{deaf.getsockname()[1]}/graph.txt", target)


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([{"status": 404, "body": PAGE}], "404 Not Found"),
        ([{"body": PAGE}], "a web page, not a graph"),
        ([{"body": gzip.compress(PAGE), "headers": GZIPPED}], "a web page, not a graph"),
        ([{"status": 429, "headers": {"Retry-After": "86400"}}], "a wait of over an hour"),
        ([{"status": 302, "headers": {"Location": "/again"}}] * 40, "redirects"),
        ([{"body": CONTENT + b"1 2\n"}], f"not {CHECKSUM}"),
    ],
)
def test_a_lasting_fault_is_named_at_once_and_leaves_nothing(server, target, waits, faults, cause):
    server.faults = faults
    with pytest.raises(DownloadError, match=cause) as refusal:
        download(server.url, target, CHECKSUM)
    assert server.url in str(refusal.value)
    assert (waits, files_beside(target)) == ([], [])


def test_a_login_page_does_not_cost_the_part_fetched_so_far(server, target):
    leave_a_part(server, target)
    server.faults = [{"body": PAGE, "ranges": False}]
    with pytest.raises(DownloadError, match="web page"):
        download(server.url, target)
    assert target.with_name("graph.txt.part").read_bytes() == CONTENT[:30_000]


def test_a_file_that_changed_since_its_first_download_is_refused(server, target):
    download(server.url, target)
    server.content += b"1 2\n"
    with pytest.raises(DownloadError, match=r"delete .*graph\.txt\.sha256"):
        download(server.url, target)
    assert target.read_bytes() == CONTENT
    target.with_name("graph.txt.sha256").unlink()
    assert download(server.url, target) != CHECKSUM


def test_a_file_larger_than_the_disk_is_refused_first(server, target):
    server.faults = [{"headers": {"Content-Length": str(1 << 60)}}]
    with pytest.raises(DownloadError, match="of disk"):
        download(server.url, target)


def test_a_folder_that_cannot_be_made_is_named(server, target):
    target.parent.write_text("")
    with pytest.raises(InputError, match=r"cannot write .*graph\.txt"):
        download(server.url, target)


def test_progress_counts_every_byte_of_a_resumed_file(server, target, monkeypatch):
    leave_a_part(server, target)
    steps = []

    @contextmanager
    def progress(label, total):
        yield steps.append
        assert (label, total) == ("Downloading graph.txt", len(CONTENT))

    monkeypatch.setattr(downloading, "progress", progress)
    download(server.url, target)
    assert sum(steps) == len(CONTENT)
