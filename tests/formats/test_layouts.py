"""Graphs as other tools save them: each is read right with no flag, or refused where that is allowed."""

import csv

import pytest

import scancore
from scancore.formats.read import read
from tests.support.graphs import SAMPLES, sample


def rows_of(folder):
    for table in sorted(SAMPLES.glob(f"{folder}/*/expected.tsv")):
        with table.open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                yield row | {"file": f"{folder}/{table.parent.name}/{row['file']}"}


@pytest.mark.parametrize(
    "expected", list(rows_of("layouts")) or [{"file": "absent"}], ids=lambda row: row["file"]
)
def test_a_layout_is_read_right_or_refused(expected):
    path = sample(expected["file"])
    try:
        counts = scancore.count(read(path))
    except scancore.InputError as error:
        if expected["vertices"]:
            assert expected["may_refuse"] == "1" and "--" in str(error), error
        else:
            assert "not a graph" in str(error)
    else:
        names = ("vertices", "edges", "triangles")
        assert [str(getattr(counts, name)) for name in names] == [expected[name] for name in names]


@pytest.mark.parametrize(
    "expected", list(rows_of("cases")) or [{"file": "absent"}], ids=lambda row: row["file"]
)
def test_values_and_kinds_are_read_right_or_asked_about(expected):
    path, (flag, _, number) = sample(expected["file"]), expected.get("flags", "").partition(" ")
    options = {"": {}, "--two-mode": {"two_mode": True}}.get(flag, {"min_weight": float(number or 0)})
    try:
        counts = scancore.count(read(path, **options))
    except scancore.InputError as error:
        assert expected["may_refuse"] == "1" and ("--" in str(error) or not expected["edges"]), error
    else:
        names = {"vertices", "edges", "triangles"} & set(expected)
        assert {name: str(getattr(counts, name)) for name in names} == {
            name: expected[name] for name in names
        }
