"""Times from SimGrid's flow model: links are shared fairly, and there is no latency and no queue."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scancore.network.tree import Fabric
from scancore.study.network import tools
from scancore.support.errors import UnavailableError

NETWORK_GBPS = 1
INSIDE_GBPS = (10, 5)  # the link of each core, and of each socket

Flows = np.ndarray  # a row (source, target, bytes) for each message of a phase
Platform = Iterable[str]

# SimGrid compares this line with its own copy; it fetches nothing.
_HEAD = '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'


def simulate(platform: Platform, hosts: int, phases: Iterable[Flows]) -> np.ndarray:
    """The seconds that each phase takes, with a barrier between them."""
    if not (python := tools.simgrid_python()):
        raise UnavailableError(tools.NO_SIMGRID)
    script = Path(__file__).with_name("simgrid_script.py")
    lines = "".join(json.dumps(_travelling(flows).tolist()) + "\n" for flows in phases)
    with TemporaryDirectory() as folder:
        path = Path(folder, "platform.xml")
        with path.open("w") as file:
            file.write(_HEAD + '<platform version="4.1"><zone id="world" routing="Full">\n')
            file.writelines(platform)
            file.write("</zone></platform>\n")
        times = tools.run("SimGrid", [python, "-I", script, path, str(hosts)], lines).stdout
    return np.array(times.split(), float)


def fat_tree(fabric: Fabric) -> Platform:
    """SimGrid's own fat tree, which routes by D-mod-k."""
    tree = fabric.tree
    levels = (tree.shape or (), (1, *fabric.uplinks), (1,) * tree.levels)
    parameters = ";".join([str(tree.levels), *(",".join(map(str, numbers)) for numbers in levels)])
    yield (
        f'<cluster id="tree" prefix="" suffix="" radical="0-{tree.leaves - 1}" speed="1f" lat="0s" '
        f'bw="{NETWORK_GBPS}GBps" sharing_policy="SPLITDUPLEX" topology="FAT_TREE" '
        f'topo_parameters="{parameters}"/>\n'
    )


def routed(fabric: Fabric, flows: Flows, routes: np.ndarray) -> Platform:
    """The same links, and those inside nodes, with a stated route for each pair that `flows` has."""
    tree = fabric.tree
    tiers = [(tree.below(level), 1, INSIDE_GBPS[level]) for level in range(tree.node_levels)]
    tiers += [(subtree, links, NETWORK_GBPS) for subtree, links in fabric.tiers()]
    yield from (f'<host id="{leaf}" speed="1f"/>\n' for leaf in range(tree.leaves))
    for tier, (subtree, links, gbps) in enumerate(tiers):
        for link in range((subtree[-1] + 1) * links):
            yield from (
                f'<link id="{way}{tier}.{link}" bandwidth="{gbps}GBps" latency="0s"/>\n' for way in "ud"
            )
    paths = [(subtree.tolist(), links) for subtree, links, _ in tiers]
    _, once = np.unique(flows[:, 0] * tree.leaves + flows[:, 1], return_index=True)
    for source, target, size, route in zip(*flows[once].T.tolist(), routes[once].tolist(), strict=True):
        if size and source != target:
            links_taken = "".join(_links(paths, source, target, route))
            yield f'<route src="{source}" dst="{target}" symmetrical="NO">{links_taken}</route>\n'


def _links(tiers: list[tuple[list[int], int]], source: int, target: int, route: int) -> Iterator[str]:
    for tier, (subtree, links) in enumerate(tiers):
        if subtree[source] != subtree[target]:
            yield f'<link_ctn id="u{tier}.{subtree[source] * links + route % links}"/>'
            yield f'<link_ctn id="d{tier}.{subtree[target] * links + route % links}"/>'


def _travelling(flows: Flows) -> Flows:
    return flows[(flows[:, 0] != flows[:, 1]) & (flows[:, 2] > 0)]
