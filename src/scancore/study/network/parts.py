"""The parts of the study of collectives, by name."""

import logging
from pathlib import Path

from scancore.graph import store
from scancore.study.network import alltoall, list_exchange, reordering, tools
from scancore.study.network.findings import MOST_MODELLED, Findings

_ON_NO_GRAPH = {
    "link_load": alltoall.link_load,
    "simulated_alltoall": alltoall.simulated_alltoall,
    "simulated_lists": list_exchange.simulated_lists,
    "hop_bytes": reordering.hop_byte_counts,
    "simulated_reordering": reordering.simulated_reordering,
}


def write_part(part: str, stem: Path, graph: Path | None = None, most_ranks: int | None = None) -> None:
    most_ranks = most_ranks or MOST_MODELLED
    if part in tools.SIMULATED_PARTS and not tools.simgrid_python():
        findings = Findings("Simulated times", [tools.NO_SIMGRID])
    elif graph:
        findings = alltoall.graph_traffic(store.load(graph), stem.name, most_ranks)
    else:
        findings = _ON_NO_GRAPH[part](most_ranks)
    findings.write(stem)
    for missing in {tools.NO_SIMGRID, tools.NO_SCOTCH}.intersection(findings.notes):
        logging.getLogger(__name__).warning(missing)
