import numpy as np
import pytest

from scancore.network import model, schedules
from scancore.network.tree import Fabric, Tree
from scancore.support.errors import InputError


def fabric(tree, uplinks=None):
    return Fabric.parse(Tree.parse(tree), uplinks)


@pytest.mark.parametrize(
    ("tree", "uplinks", "optimal", "skew", "shift", "coloured"),
    [("8x2", "4", 32, 16, 22, 16), ("4x4x2", "4,2", 128, 32, 46, 32), ("8x4", "8", 96, 32, 31, 32)],
)
def test_modelled_times_are_those_that_simgrid_gave(tree, uplinks, optimal, skew, shift, coloured):
    links = fabric(tree, uplinks)
    plans = [schedules.make_schedule(name, links.tree) for name in ("optimal", "skew", "shift")]
    assert [model.exchange_time(links, plan) for plan in plans] == [optimal, skew, shift]
    assert model.exchange_time(links, plans[0], "coloured") == coloured


@pytest.mark.parametrize(
    ("tree", "uplinks", "routing", "expected"),
    [
        ("8x4", None, "d-mod-k", "mpi"),
        ("8x4", "6", "d-mod-k", "mpi"),
        ("8x4", "6", "coloured", "optimal"),
        ("8x2", "4", "d-mod-k", "skew"),
        ("1", None, "d-mod-k", "mpi"),
    ],
)
def test_the_default_is_mpis_own_unless_a_gain_is_predicted(tree, uplinks, routing, expected):
    assert model.choose_schedule(fabric(tree, uplinks), routing)[0] == expected


def test_scattered_ranks_make_even_a_plain_schedule_a_gain():
    leaves = np.random.default_rng(1).permutation(64)
    assert model.choose_schedule(fabric("8x8"), leaves=leaves)[0] != "mpi"


@pytest.mark.parametrize("uplinks", ["4", "4,2,1", "0,2", "a,b", "", "99999,99999"])
def test_wrong_uplinks_are_refused(uplinks):
    with pytest.raises(InputError, match="uplinks"):
        fabric("4x4x2", uplinks)
