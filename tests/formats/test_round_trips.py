"""Any graph, saved in any layout, comes back the same. Only a layout that is ambiguous may be refused."""

from random import Random

import networkx as nx
import pytest

from scancore.formats.read import read
from scancore.support.errors import InputError
from tests.formats.checks import assert_graph
from tests.formats.savers import ANY_IDS, FROM_ZERO, MAY_BE_REFUSED, NUMBERED

SYLLABLES = [consonant + vowel for consonant in "bdfgklmprvz" for vowel in "aeiou"]
IDS = {
    "dense": lambda size, random: range(1, size + 1),
    "sparse": lambda size, random: random.sample(range(1000, 1000 + 50 * size), size),
    "wide": lambda size, random: random.sample(range(10**12, 10**15), size),
    "codes": lambda size, random: [f"{random.choice(SYLLABLES).upper()}{number}" for number in range(size)],
    "words": lambda size, random: [
        "".join(SYLLABLES[number // 55**place % 55] for place in range(3)).title()
        for number in random.sample(range(55**3), size)
    ],
}


def draw_graph(random, size, ids):
    """Of a skewed, an even or a regular kind, without isolated vertices."""
    seed = random.randrange(2**32)
    graph = random.choice(
        [
            lambda: nx.barabasi_albert_graph(size, random.randint(2, 4), seed),
            lambda: nx.gnm_random_graph(size, random.randint(2, 4) * size, seed),
            lambda: nx.random_regular_graph(4, size, seed),
        ]
    )()
    graph.remove_nodes_from(list(nx.isolates(graph)))
    return nx.relabel_nodes(graph, dict(zip(sorted(graph), IDS[ids](len(graph), random), strict=True)))


def comes_back(name, seed, size, folder):
    random = Random(f"{name} {seed}")
    random.ending = random.choice(["\n", "\r\n"])
    graph = draw_graph(random, size, "dense" if name in NUMBERED else list(IDS)[seed % len(IDS)])
    (folder := folder / str(seed)).mkdir()
    try:
        back = read((ANY_IDS | NUMBERED)[name](graph, folder, random), threads=1)
    except InputError as error:
        assert name in MAY_BE_REFUSED and "--" in str(error), error
        return False
    assert_graph(back, [(u - 1, v - 1) for u, v in graph.edges] if name in FROM_ZERO else graph.edges)
    return True


@pytest.mark.parametrize("name", ANY_IDS | NUMBERED)
def test_a_layout_comes_back(tmp_path, name):
    outcomes = [comes_back(name, seed, 10 + 4 * seed, tmp_path) for seed in range(10)]
    if name in ("plain.txt", "weights.tsv", "temporal.txt", "sizes.txt", "weights.csv"):
        assert sum(outcomes) >= 9


@pytest.mark.parametrize("name", ["weights.tsv", "contacts.dat", "counted.csv", "both_ways.csv", "costs.txt"])
def test_a_file_longer_than_the_sample_comes_back(tmp_path, name):
    for seed in (1, 3):
        assert comes_back(name, seed, 5100, tmp_path) == (name not in ("contacts.dat", "counted.csv"))
