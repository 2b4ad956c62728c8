"""Graphs as other tools save them: each is read right with no flag, or refused where that is allowed."""

import csv

import pytest

import scancore
from tests.support.graphs import SAMPLES, sample


def layouts():
    for table in sorted(SAMPLES.glob("layouts/*/expected.tsv")):
        with table.open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                yield row | {"file": f"layouts/{table.parent.name}/{row['file']}"}


@pytest.mark.parametrize("expected", list(layouts()) or [{"file": "absent"}], ids=lambda row: row["file"])
def test_a_layout_is_read_right_or_refused(expected):
    path = sample(expected["file"])
    try:
        counts = scancore.count(path)
    except scancore.InputError as error:
        if expected["vertices"]:
            assert expected["may_refuse"] == "1" and "--" in str(error), error
        else:
            assert "not a graph" in str(error)
    else:
        names = ("vertices", "edges", "triangles")
        assert [str(getattr(counts, name)) for name in names] == [expected[name] for name in names]
