from pathlib import Path

import pytest

from scancore.study.bench.record import Record
from scancore.support.errors import InputError

# Written by release 0.1. Never regenerate it: later releases must still open it.
VERSION_1 = Path(__file__).with_name("record_version_1.json")


def test_a_version_1_record_opens(tmp_path):
    record = Record.read(VERSION_1)
    assert (record.dataset, record.variant, record.status) == ("mine", "cpu-pivot", "ok")
    assert (record.vertices, record.edges, record.triangles, record.cores) == (7, 16, 20, 6)
    assert len(record.samples["core_checking_s"]) == 2
    record.write(tmp_path / "again.json")
    assert Record.read(tmp_path / "again.json") == record


def test_a_version_2_record_opens():
    record = Record.read(VERSION_1.with_name("record_version_2.json"))
    assert (record.task, record.variant, record.status, record.clock) == (
        "cluster",
        "cpu-pruned",
        "ok",
        "loop",
    )
    assert len(record.samples["core_checking_s"]) % len(record.rounds) == 0 < record.clusters


def test_a_version_3_record_opens():
    record = Record.read(VERSION_1.with_name("record_version_3.json"))
    assert (record.edges, record.alltoall, record.build, len(record.rounds)) == (999_999_790, "auto", [], 3)


def test_a_version_4_record_opens():
    record = Record.read(VERSION_1.with_name("record_version_4.json"))
    assert (record.triangles, record.params, len(record.stamp), len(record.rounds)) == (727_044, {}, 16, 3)


def test_a_record_cut_anywhere_is_refused(tmp_path):
    whole, path = VERSION_1.read_bytes().rstrip(), tmp_path / "cut.json"
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut\.json is not a whole run record"):
            Record.read(path)


def test_a_later_version_is_named(tmp_path):
    (tmp_path / "new.json").write_text('{"format_version": 5}')
    with pytest.raises(InputError, match="version 5; upgrade"):
        Record.read(tmp_path / "new.json")
