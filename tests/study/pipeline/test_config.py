from fractions import Fraction
from itertools import pairwise, product

import pytest
import yaml

from scancore.mpi.algorithms import METHODS
from scancore.scan.registry import KERNELS
from scancore.study.datasets.catalogue import PUBLISHED
from scancore.study.pipeline.cells import Cell, emulated_cells, in_turns, settings, timed_cells
from scancore.support.errors import InputError
from tests.support.graphs import REPOSITORY
from tests.support.workflow import SCHEMA, load_config

UNIFORM = {"generator": "uniform", "n": 100, "k": 4}


def entering(entry):
    return {"kernels": {"mine": entry}, "variants": ["mine"]}


def shipped(name):
    return load_config(**yaml.safe_load((REPOSITORY / f"workflow/configs/{name}.yaml").read_text()))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"varients": ["cpu-pivot"]}, "unknown key 'varients'; did you mean variants?"),
        ({"Datasets": ["x"]}, "unknown key 'Datasets'; did you mean datasets?"),
        ({"variants": ["cuda-4-9"]}, "variants: 'cuda-4-9' is unknown; did you mean cuda-4-8?"),
        ({"variants": ["zzz"]}, "choose from cuda-bitmap-warp-per-vertex"),
        ({"variants": []}, "variants: expected a list of at least one item, not []"),
        ({"variants": ["ppscan"]}, "ppscan needs the key ppscan"),
        ({"variants": ["ppscan"], "ppscan": "/no/where"}, "/no/where is not an executable"),
        ({"datasets": ["snap_orkit"]}, "datasets: 'snap_orkit' is unknown; did you mean snap_orkut?"),
        ({"datasets": None}, "datasets: expected a list"),
        ({"emulated": ["tiny"]}, "emulated: 'tiny' is unknown"),
        ({"orders": ["revdeg"]}, "orders: 'revdeg' is unknown; did you mean rev_deg?"),
        ({"gpus": [0]}, "gpus: expected a whole number of at least 1, not 0"),
        ({"threads": ["many"]}, "threads: expected all or a whole number"),
        ({"repeats": True}, "repeats: expected a whole number"),
        ({"mu": 2.5}, "mu: expected a whole number"),
        ({"eps": 1.5}, "eps must be a number above 0 and at most 1, not 1.5"),
        ({"eps": "0,2"}, "not 0,2"),
        ({"sweep": {"eps": [0]}}, "eps must be a number above 0"),
        ({"gpu_memory": "lots"}, "'lots' is not a memory size"),
        ({"records": ["/no/where"]}, "records: there is no folder /no/where"),
        ({"slurm": {"partiton": "a"}}, "slurm: unknown key 'partiton'; did you mean partition?"),
        ({"catalogue": {"a": "g.txt"}}, "catalogue.a: expected a source such as {path: g.txt}"),
        ({"catalogue": {"a": {"pth": "g"}}}, "catalogue.a: unknown key 'pth'; did you mean path?"),
        ({"catalogue": {"a": {}}}, "catalogue.a: give exactly one of path, url, generator"),
        ({"catalogue": {"a": {"url": "g.txt"}}}, "catalogue.a.url: expected an http or https address"),
        ({"catalogue": {"a": {"generator": "rmat"}}}, "catalogue.a: generator rmat needs scale"),
        ({"catalogue": {"a": {"path": "/no/g.txt"}}, "datasets": ["a"]}, "there is no file /no/g.txt"),
        ({"datasets": []}, "datasets: expected a list of at least one item"),
        ({"tasks": ["clusters"]}, "tasks: 'clusters' is unknown; did you mean cluster?"),
        ({"baseline": "networkit"}, "baseline: 'networkit' is unknown"),
        ({"eps": [0.2, 2]}, "eps must be a number above 0"),
        ({"tree": "4,2"}, "tree: a tree is written like 4x2x8"),
        ({"alltoall": ["optimum"]}, "alltoall: 'optimum' is unknown; did you mean optimal?"),
        ({"together": "yes"}, "together: 'yes' is unknown; choose from baseline, all, none"),
        (entering({"command": ["./tc"], "build": "cc tc.c"}), "build runs without a shell"),
        (
            {
                "kernels": {
                    name: {"command": ["./tc"], "build": ["cc", f"-D{name}", "-o", "tc"]} for name in "ab"
                },
                "variants": ["a", "b"],
            },
            "b builds ./tc in another way",
        ),
        ({"rounds": 0}, "rounds: expected a whole number from 1 to 1000"),
        (
            {"catalogue": {"a": UNIFORM | {"n": [100, 3]}}},
            "catalogue.a/n3: generator uniform: k must be below n",
        ),
        ({"catalogue": {"a": UNIFORM | {"seed": list(range(1001))}}}, "1,001 datasets; the limit is 1,000"),
        ({"catalogue": {"a": UNIFORM | {"n": [100]}, "a/n100": UNIFORM}}, "a/n100 is also the name"),
        ({"kernels": {"cpu-pivot": {"python": "k.py:f"}}}, "scancore has a variant of this name"),
        ({"kernels": {"a b": {"python": "k.py:f"}}}, "a name has up to 60 letters"),
        (entering({}), "kernels.mine: give exactly one of python, command and variant"),
        (
            entering({"python": "k.py"}),
            'expected a file or module and its function, such as "my_kernel.py:count"',
        ),
        (entering({"python": "/no/k.py:f"}), "kernels.mine: there is no file /no/k.py"),
        (entering({"python": "no_such.module:f"}), "there is no module no_such.module"),
        (entering({"python": "k.py:f", "seconds": "(.)"}), "seconds does not go with python"),
        (entering({"variant": "cuda-pivo"}), "variant: 'cuda-pivo' is no kernel of scancore"),
        (entering({"variant": "cuda-pivot", "params": {"block": 1}}), "has no parameter block; it has tile"),
        (entering({"variant": "cuda-pivot", "params": {"tile": 0.5}}), "tile must be a whole number"),
        (entering({"command": ["true"], "params": {"block": 1}}), "neither command nor build has {block}"),
        (entering({"command": ["true", "{mu}"], "params": {"mu": 1}}), "{mu} is a placeholder already"),
        (entering({"command": ["true", "{a}"], "params": {"a": "x/y"}}), "a must be a number, or a word"),
        (
            entering({"command": ["true", "{a}"], "params": {"a": []}}),
            "params.a: expected a list of at least",
        ),
        (
            entering(
                {"variant": "cuda-pivot", "params": {"tile": [*range(1, 33)], "chunk": [*range(1, 33)]}}
            ),
            "1,024 combinations; the limit is 1,000",
        ),
        (
            entering({"command": ["./tc"], "build": ["cc", "-DA={a}", "-o", "tc"], "params": {"a": [1, 2]}}),
            "builds ./tc in another way; give each its own program",
        ),
        (entering({"command": "true {graph}"}), "runs without a shell, so give a list"),
        (entering({"command": ["true", {"graph": None}]}), 'quotes around a word such as "{graph}"'),
        (entering({"command": ["true", "{grpah}"]}), "{grpah} is unknown; choose from {graph}"),
        (entering({"command": ["./nowhere"]}), "./nowhere is not an executable file"),
        (entering({"command": ["true"], "format": "sif"}), "cannot write the format 'sif'"),
        (entering({"command": ["true"], "seconds": r"Time: \d+"}), "needs brackets around the number"),
        (entering({"command": ["true"], "cores": "("}), "is not a regular expression"),
        (entering({"command": ["true"], "sources": ["/no/a.c"]}), "there is no file /no/a.c"),
    ],
)
def test_a_mistake_is_named_in_one_line(changes, message):
    with pytest.raises(InputError) as refusal:
        load_config(**changes)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "name",
    [
        "<b>",
        "a b;c",
        "=1+1",
        "-rf",
        "../up",
        "a/../b",
        "/abs",
        "a/",
        "$(x)",
        "{a}",
        "a\n",
        " ",
        "x" * 300,
        "图" * 90,
        "a\u202eb",
        "a\xa0b",
        "ि",
        "a\uff1cb",
    ],
)
def test_a_name_that_a_shell_page_or_spreadsheet_would_interpret_is_refused(name):
    with pytest.raises(InputError, match="cannot name a dataset") as refusal:
        load_config(catalogue={name: UNIFORM}, datasets=[name])
    assert repr(name) in str(refusal.value)


@pytest.mark.parametrize("name", ["ca-GrQc", "a.b", "group/one", "réseau", "图", "हिन्दी", "தமிழ்/ไทย", 2024])
def test_ordinary_names_are_taken(name):
    assert load_config(catalogue={name: UNIFORM}, datasets=[name]).datasets == [str(name)]


def test_values_as_the_command_line_and_yaml_give_them():
    config = load_config(
        datasets="ba_small",
        gpus=["1", 2, "2"],
        threads=["all", "4"],
        eps="0.50",
        retry="True",
        gpu_memory="1G",
        catalogue={"a": UNIFORM | {"n": "1e3"}, "b": {"path": "g.csv", "columns": [1, "to"]}},
        slurm={"account": 1234},
    )
    assert (config.datasets, config.gpus, config.threads) == (["ba_small"], [1, 2], ["all", 4])
    assert (config.eps, config.retry, config.gpu_memory) == (["0.5"], True, 2**30)
    assert (config.catalogue["a"]["n"], config.catalogue["b"]["columns"]) == (1000, "1,to")
    assert config.slurm["account"] == "1234"


@pytest.mark.parametrize("eps", [1, "1.0", 1e-7, "0.20000000000000000000000000000000001"])
def test_eps_keeps_the_value_written(eps):
    assert Fraction(load_config(eps=eps).eps[0]) == Fraction(str(eps))


def test_the_default_emulates_every_cuda_kernel_and_times_every_kernel():
    config = load_config()
    assert {cell.variant for cell in timed_cells(config)} == set(KERNELS)
    emulated = {cell.variant for cell in emulated_cells(config)}
    assert emulated == {kernel for kernel in KERNELS if kernel.startswith("cuda")}


def test_the_shipped_configs():
    study = shipped("published")
    assert set(study.datasets) == set(PUBLISHED)
    assert len(set(timed_cells(study))) == 18 * 2 * 6 * 4
    assert set(shipped("workstation").datasets) < set(PUBLISHED)


def test_each_variant_gets_only_the_dimensions_that_mean_something_to_it():
    config = load_config(
        datasets=["ba_small"],
        orders=["original"],
        variants=["cuda-pivot", "cpu-pivot", "networkit"],
        gpus=[1, 2],
        balance=["static", "dynamic"],
        threads=[1, "all"],
        ranks=[1, 2],
    )
    assert [cell[2:-2] for cell in timed_cells(config)] == [
        ("cuda-pivot", 1, "static", "all", 1),
        ("cuda-pivot", 1, "dynamic", "all", 1),
        ("cuda-pivot", 2, "static", "all", 1),
        ("cuda-pivot", 2, "dynamic", "all", 1),
        ("cuda-pivot", 1, "static", "all", 2),
        ("cuda-pivot", 2, "static", "all", 2),
        ("cpu-pivot", 0, "static", "1", 1),
        ("cpu-pivot", 0, "static", "1", 2),
        ("cpu-pivot", 0, "static", "all", 1),
        ("cpu-pivot", 0, "static", "all", 2),
        ("networkit", 0, "static", "1", 1),
        ("networkit", 0, "static", "all", 1),
    ]
    for cell in timed_cells(config):
        assert Cell.of({key: str(value) for key, value in cell._asdict().items()}) == cell


def test_the_network_axes_multiply_only_the_cells_that_exchange():
    axes = {"tree": [None, "02X2"], "alltoall": ["auto", "xor"], "allgather": "recursive-doubling"}
    one = {"datasets": ["ba_small"], "orders": ["original"], "variants": ["cpu-pivot"]}
    cells = list(timed_cells(load_config(ranks=[1, 4], tasks=["count", "cluster"], **one | axes)))
    assert len({cell.path() for cell in cells}) == len(cells)
    assert [
        (r.task, r.ranks, r.tree, r.alltoall, r.allgather) for r in (cell.record(4) for cell in cells)
    ] == [
        (task, *way)
        for task, allgather in (("count", "auto"), ("cluster", "recursive-doubling"))
        for way in [(1, "", "auto", "auto"), *product([4], ["", "2x2"], ["auto", "xor"], [allgather])]
    ]


def test_the_schema_offers_every_method_of_exchange():
    properties = yaml.safe_load(SCHEMA.read_text())["properties"]
    for collective in ("alltoall", "allgather"):
        assert set(properties[collective]["items"]["enum"]) == {"auto", "mpi", *METHODS[collective]}


def test_lists_give_a_dataset_and_a_setting_for_each_combination():
    config = load_config(
        catalogue={"u": UNIFORM | {"n": [100, "1e3"], "seed": [7]}},
        datasets=["u", "u/n100_seed7"],
        tasks=["count", "cluster"],
        eps=[0.2, "0.50", "0.20"],
        mu=3,
    )
    assert config.datasets == ["u/n100_seed7", "u/n1000_seed7"]
    assert config.catalogue["u/n1000_seed7"] == UNIFORM | {"n": 1000, "seed": 7}
    assert settings(config) == ["count", "cluster.eps_0.2.mu_3", "cluster.eps_0.5.mu_3"]


def test_a_command_keeps_its_repeated_arguments_and_clusters_only_if_it_can():
    counter = load_config(**entering({"command": ["true", "-t", 2, "-r", 2]})).kernels["mine"]
    assert (counter.command.arguments[1:], counter.tasks) == (
        ["-t", "2", "-r", "2"],
        ("count", "core-checking", "triangles"),
    )
    scanner = load_config(**entering({"command": ["true", "{eps}"], "cores": "(.)"})).kernels["mine"]
    assert scanner.tasks == ("core-checking", "cluster")


def test_a_program_that_gives_only_a_total_does_only_that_task_unless_it_says_otherwise():
    entry = {"command": ["true", "{eps}"], "triangles": "(.)"}
    assert load_config(**entering(entry)).kernels["mine"].tasks == ("triangles",)
    assert load_config(**entering(entry | {"tasks": ["count"]})).kernels["mine"].tasks == ("count",)
    assert settings(load_config(tasks=["triangles"], eps=[0.2, 0.5])) == ["triangles"]


@pytest.mark.parametrize("count", range(2, 8))
def test_the_order_changes_every_round_and_no_cell_is_favoured(count):
    cells = list(range(count))
    orders = [in_turns(cells, number) for number in range(1, 7)]
    assert all(sorted(order) == cells for order in orders)
    assert all(first != second for first, second in pairwise(orders))
    assert len({sum(order.index(cell) for order in orders) for cell in cells}) == 1


def test_each_combination_is_a_variant_and_one_pass_gets_gpus_and_balances():
    kernels = {
        "mine": {
            "python": f"{REPOSITORY}/examples/one_pass_kernel.py:count",
            "params": {"block": ["64", "128"]},
        },
        "tuned": {"variant": "cuda-pivot", "params": {"tile": ["1024", "4096"], "chunk": "512"}},
    }
    variants = ["mine", "tuned-tile_4096-chunk_512"]
    config = load_config(kernels=kernels, variants=variants, balance=["static", "dynamic"], gpus=[1, 2])
    assert [config.kernels[name].params for name in config.variants] == [
        {"block": 64},
        {"block": 128},
        {"tile": 4096, "chunk": 512},
    ]
    timed = {(cell.variant, cell.gpus, cell.balance) for cell in timed_cells(config)}
    assert timed == set(product(config.variants, [1, 2], ["static", "dynamic"]))
    assert {cell.variant for cell in emulated_cells(config)} == set(config.variants)
