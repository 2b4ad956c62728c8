import csv

import pytest

from scancore.study.bench.record import TIME_COLUMNS
from scancore.study.datasets.catalogue import (
    PUBLISHED,
    counts_are_exact,
    download_urls,
    estimate_size,
    published_timings,
)
from tests.support.graphs import sample


def test_the_catalogue_has_the_datasets_of_the_published_tables():
    assert len(PUBLISHED) == 18
    assert set(PUBLISHED) == {dataset for dataset, _, _ in published_timings()}


def test_the_published_timings_are_the_authors():
    with sample("../reference/published_core_checking.csv").open() as table:
        theirs = {
            (row["dataset"], row["order"], row["variant"].removesuffix("-multi-gpu-multi-pass")): {
                column: float(row[column]) for column in TIME_COLUMNS
            }
            for row in csv.DictReader(table)
        }
    assert len(theirs) == 216
    assert published_timings() == theirs


def test_only_the_directed_graphs_get_the_published_cleaning():
    cleaned = {name for name, entry in PUBLISHED.items() if not counts_are_exact(entry)}
    assert cleaned == {"snap_pokec", *(name for name in PUBLISHED if name.startswith("webgraph_"))}


@pytest.mark.parametrize("name", [name for name, entry in PUBLISHED.items() if "generator" in entry])
def test_a_generated_dataset_is_what_its_name_says(name):
    entry = PUBLISHED[name]
    if entry["generator"] == "lfr":
        spelt, edges = f"lfr_graphs/n{entry['n']}_k{entry['k']}_C{entry['clustering']}_Bin", 1.2e8
    else:
        spelt, edges = f"n{entry['n'] / 1e6:g}_m{entry['m']}_1billion_edge", 1e9
    assert name == spelt.replace(".", "dot")
    assert estimate_size(entry) == (entry["n"], pytest.approx(edges, rel=0.01))


def test_a_bvgraph_is_fetched_with_its_properties():
    url = "https://www.graphs.example/a.graph?v=b.graph"
    properties = "https://www.graphs.example/a.properties?v=b.graph"
    assert download_urls({"url": url, "format": "bvgraph"}) == [url, properties]
    assert download_urls({"url": url}) == [url]
    assert download_urls({"path": "a.graph"}) == []


@pytest.mark.parametrize(
    ("name", "edges"),
    [("snap/wiki-Vote.txt", 100_762), ("snap/email-Enron.txt.gz", 183_831), ("pscan/CA-GrQc", 14_484)],
)
def test_a_guess_from_a_files_size_errs_upwards(name, edges):
    assert edges <= estimate_size({"path": sample(name)})[1] <= 4 * edges
