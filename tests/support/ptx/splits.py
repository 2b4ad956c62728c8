"""Finds where the compiler has split a warp.

NVVM moves a test such as `laneid == 0` out of a loop by making a copy of the loop for each outcome. The
result is still right, but the warp runs both copies.
"""

from collections import Counter

import networkx as nx

from tests.support.ptx.arithmetic import Op


def split_branches(program):
    """The branches that test only which thread this is, and lead each way to a loop of its own."""
    flow, of_thread = _flow(program), _functions_of_the_thread(program)
    dominated = nx.DiGraph((above, at) for at, above in nx.immediate_dominators(flow, 0).items() if at != 0)

    def has_own_loop(way):
        return not nx.is_directed_acyclic_graph(flow.subgraph(nx.descendants(dominated, way)))

    return [
        at
        for at, instruction in enumerate(program.code)
        if instruction["op"] == Op.BRA and instruction["guard"] in of_thread
        if all(map(has_own_loop, flow.successors(at)))
    ]


def _flow(program):
    """Instructions by their place. Each way out of a branch is a node too, so that it can dominate."""
    flow, always = nx.DiGraph(), program.registers["1"]
    for at, instruction in enumerate(program.code):
        if instruction["op"] == Op.BRA:
            nx.add_path(flow, [at, (at, "taken"), int(instruction["offset"])])
            if instruction["guard"] != always:
                nx.add_path(flow, [at, (at, "not taken"), at + 1])
        elif instruction["op"] != Op.RET:
            flow.add_edge(at, at + 1)
    return flow


def _functions_of_the_thread(program):
    """The registers that are computed from the lane or the thread, and from nothing else but constants."""
    numbers = program.registers
    constants = {number for name, number in numbers.items() if name.lstrip("-")[0].isdigit()}
    found, writes = {numbers["%laneid"], numbers["%tid.x"]}, Counter(program.code["result"].tolist())
    for instruction in program.code:
        operands = {int(instruction[name]) for name in "abcd"} - constants
        if (
            instruction["op"] < Op.LD
            and writes[instruction["result"]] == 1
            and operands
            and operands <= found
        ):
            found.add(int(instruction["result"]))
    return found
