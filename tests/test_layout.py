"""What import-linter cannot see: circles, modules named in strings, and the paths that the manual shows."""

import ast
import graphlib
import re
import tomllib
from pkgutil import resolve_name

import grimp
import pytest

from tests.support.graphs import REPOSITORY

SOURCE = REPOSITORY / "src/scancore"


def test_no_import_circle_not_even_a_lazy_one():
    graph = grimp.build_graph("scancore", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("scancore.graph.csr") < order.index("scancore.cli.main")


def test_no_layer_is_named_in_a_string_from_below():
    contracts = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]["importlinter"][
        "contracts"
    ]
    height = {name: -row for row, names in enumerate(contracts[0]["layers"]) for name in names.split(" | ")}
    named = [
        (package, match[1], node.value)
        for package in height
        for file in (SOURCE / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if (match := re.fullmatch(rf"(?:scancore\.)?({'|'.join(height)})\.[\w.]+(:\w+)?", node.value))
    ]
    assert ("scan", "cpu", "cpu.merge:count") in named
    assert [entry for entry in named if height[entry[1]] > height[entry[0]]] == []


@pytest.mark.parametrize(
    "path",
    [
        *(f"kernel.contract:{name}" for name in ("KernelRun", "Options")),
        *(f"mpi.collectives:{name}" for name in ("Collectives", "Network")),
        *(f"network.placement:{name}" for name in ("initial_layout", "reorder")),
        *("cuda.emulator", "graph.generators:generate", "mpi.world:job", "network.tree:Tree"),
    ],
)
def test_a_documented_name_is_where_the_manual_says(path):
    assert resolve_name(f"scancore.{path}")
