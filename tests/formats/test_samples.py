"""Real public files give the figures that other tools agree on."""

import numpy as np
import pytest

import scancore
from scancore.formats import ppscan
from scancore.formats.read import read
from scancore.support.errors import InputError
from tests.support.graphs import expected_figures, sample


@pytest.mark.parametrize("expected", expected_figures(), ids=lambda row: row["file"])
def test_a_sample_gives_its_figures(expected):
    counts = scancore.count(read(sample(expected["file"])))
    squares = int((counts.common.astype(np.int64) ** 2).sum())
    found = counts.cluster(0.2, 5).figures() | counts.figures()
    found |= {"file": expected["file"], "sum_of_squared_counts": squares}
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("damaged/ca-GrQc.txt.gz", "the gz data is truncated"),
        ("damaged/roadNet-PA.txt.gz", "this is a Git LFS pointer"),
        ("mtx/lp_afiro.mtx", r"line 65: the matrix is rectangular \(27 x 51\)"),
        ("other/actor.dat.gz", "line 1: the row has only one field"),
    ],
)
def test_a_damaged_sample_is_refused(name, cause):
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        read(sample(name))


def test_loops_and_repeats_are_counted():
    notes = read(sample("snap/ca-GrQc.txt")).notes
    assert (notes["loops_dropped"], notes["repeats_dropped"]) == (12, 14484)


@pytest.mark.parametrize("name", ["karate.graph", "polblogs.graph", "test.mgraph", "tiny_03.graph"])
def test_metis_is_recognised_under_any_name(load, name):
    path = sample(f"metis/{name}")
    assert np.array_equal(load(path.read_bytes()).neighbours, read(path).neighbours)


def test_the_ppscan_folder_is_written_as_its_authors_did(tmp_path):
    original = sample("pscan/CA-GrQc")
    ppscan.write(read(original), tmp_path / "copy")
    for name in (ppscan.DEGREES, ppscan.NEIGHBOURS):
        assert (tmp_path / "copy" / name).read_bytes() == (original / name).read_bytes()
