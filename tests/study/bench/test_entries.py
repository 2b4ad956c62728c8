"""Users' functions and programs, through the timing loop and the check of their answers."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from scancore.graph.csr import Graph
from scancore.graph.reorder import reorder
from scancore.kernel.contract import Options
from scancore.study.bench import loop
from scancore.study.bench.job import Job
from scancore.study.bench.programs import Finished, read_counts
from scancore.study.bench.record import Record
from scancore.study.bench.variants import VARIANTS, filled
from scancore.study.bench.verifier import WrongReferenceError
from scancore.study.pipeline.kernels import variants_of
from scancore.support.errors import ScancoreError, UnavailableError, WrongAnswerError
from tests.support.graphs import REPOSITORY, make_graph, naive_counts
from tests.support.workflow import script

# A triangle with a tail. The ids are not the numbers that a kernel sees.
KITE = make_graph([(10, 20), (10, 30), (20, 30), (30, 40)])
CELL = Record("g", "original", "mine", eps="0.5", mu=2)
RIGHT = "[1, 1, 1, 1, 1, 1, 0, 0]"
ROWS = "0 1 1\n0 2 1\n1 2 1\n2 3 0\n"


@pytest.fixture
def enter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def measured(entry, graph=KITE, task="core-checking"):
        cell = replace(CELL, task=task)
        loop.measure(graph, replace(cell, variant="cpu-pivot"), Options(), 0).write("answer")
        job = Job(cell, *variants_of("mine", entry), repeats=1, reference="answer", scratch=str(tmp_path))
        return loop.measure_kernel(graph, job, Options())

    return measured


def returning(expression):
    imports = "import numpy as np\nfrom scancore.kernel.contract import KernelRun\ncalls = []"
    Path("k.py").write_text(
        f"{imports}\ndef count(graph, options, rule):\n calls.append(1); return {expression}"
    )
    return {"python": "k.py:count"}


def program(body, *arguments, **keys):
    return {"command": [script(Path("a b").absolute(), f"import sys\n{body}"), *arguments], **keys}


@pytest.mark.parametrize("task", ["count", "core-checking", "cluster"])
@pytest.mark.parametrize(
    "expression",
    [RIGHT, f"np.array({RIGHT}, float)", "KernelRun(np.int32([1, 1, 9, 1, 9, 9, 0, 9]), mirrored=False)"],
)
def test_a_function_may_return_counts_in_any_form(enter, expression, task):
    record = enter(returning(expression), task=task)
    assert (record.status, record.triangles, record.digest) == ("ok", 1, Record.read("answer").digest)


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        (
            "[1, 1, 1, 1, 1, 1, 7, 0]",
            "mine is wrong on g (original): for the edge (30, 40), which is (2, 3) when numbered from 0 in "
            "this order, it counts 7 common neighbours, and there are 0",
        ),
        ("[2, 0, 2, 1, 0, 1, 0, 0]", "it counts 2 common neighbours, and there are 1"),  # the right total
        (f"np.array({RIGHT}) * (len(calls) < 2)", "it counts 0"),  # right only in the warm-up
        ("[1, 1, 1, 0]", "counts of shape (4,); the graph needs (8,)"),
        (f"np.array({RIGHT}) + 0.5", "1.5 among its counts"),
        (f"np.array({RIGHT}) + 2**32", "4294967297 among its counts"),
        (f"KernelRun({RIGHT}, cores=[1, 1, 1, 1])", "it calls the vertex 40 a core"),
        (f"KernelRun({RIGHT}, cores=[0, 1, 1, 0])", "it misses the core 10"),
    ],
)
def test_a_wrong_answer_is_located(enter, expression, fault):
    with pytest.raises(WrongAnswerError) as error:
        enter(returning(expression))
    assert fault in str(error.value)


@pytest.mark.parametrize(
    "expression",
    [
        *("1", "np.uint64(1)", "6 / 6", "KernelRun(1, mirrored=False)", RIGHT),
        "KernelRun(np.int32([1, 1, 9, 1, 9, 9, 0, 9]), mirrored=False)",
    ],
)
def test_a_function_gives_the_triangles_as_a_total_or_by_its_counts(enter, expression):
    record = enter(returning(expression), task="triangles")
    assert (record.status, record.triangles, record.checked, record.cores) == ("ok", 1, "totals", None)


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ("6", "it gives 6 for triangles, and the right value is 1"),
        ("1.5", "1.5 among its triangles"),
        ("[1, 1, 1, 1, 1, 1, 6, 0]", "it counts 6 common neighbours, and there are 0"),
    ],
)
def test_a_wrong_number_of_triangles_is_named(enter, expression, fault):
    with pytest.raises(WrongAnswerError, match=fault):
        enter(returning(expression), task="triangles")


@pytest.mark.parametrize("task", ["count", "core-checking", "cluster"])
def test_a_function_that_returns_a_total_does_no_other_task(enter, task):
    with pytest.raises(UnavailableError, match="only the task triangles"):
        enter(returning("1"), task=task)


@pytest.mark.parametrize(
    ("written", "name", "text"),
    [("el", ".el", "0 1\n0 3\n1 3\n"), ("METIS", ".graph", "5 3\n2 4\n1 4\n\n1 2\n\n")],
)
def test_a_triangle_counter_gets_the_file_that_it_reads(enter, written, name, text):
    graph = Graph(np.int64([0, 2, 4, 4, 6, 6]), np.int32([1, 3, 0, 3, 0, 1]), np.arange(5) * 10)
    body = "open('seen', 'w').write(sys.argv[1] + open(sys.argv[1]).read()); print('1 triangles')"
    record = enter(program(body, "{graph}", format=written, triangles=r"(\d+) tri"), graph, "triangles")
    assert Path("seen").read_text().endswith(name + text)
    assert (record.status, record.triangles, record.checked) == ("ok", 1, "totals")


@pytest.mark.parametrize(
    ("task", "fault"), [("core-checking", {"digest": "0"}), ("triangles", {"triangles": 2})]
)
def test_a_wrong_reference_is_removed_and_blames_no_variant(tmp_path, task, fault):
    cell, path = replace(CELL, variant="cpu-merge", task=task), tmp_path / "answer"
    replace(loop.measure(KITE, replace(cell, variant="cpu-pivot"), Options(), 0), **fault).write(path)
    with pytest.raises(WrongReferenceError):
        loop.measure_kernel(KITE, Job(cell, VARIANTS["cpu-merge"], reference=str(path)), Options())
    assert not path.exists()


def test_a_program_is_timed_by_its_own_clock_or_else_labelled(enter):
    body = "print('Sort: 250 ms, Count: 1000 ms, Triangles: 1')"
    own = enter(program(body, seconds=[r"Sort: (\d+)", r"Count: (\d+)"], unit="ms", triangles=r"es: (\d+)"))
    assert (own.samples["core_checking_s"], own.clock, own.checked) == ([1.25], "own", "totals")
    bare = enter(program(body))
    assert (bare.status, bare.clock, bare.checked, bare.triangles) == ("ok", "wall", "nothing", None)


@pytest.mark.parametrize(("key", "right"), [("triangles", 1), ("cores", 3)])
def test_a_wrong_total_is_named_with_the_right_one(enter, key, right):
    with pytest.raises(WrongAnswerError, match=f"it gives 9 for {key}, and the right value is {right}"):
        enter(program("print('Found 9')", **{key: r"Found (\d+)"}))


@pytest.mark.parametrize(("written", "first_row"), [("edges", "0\t1"), ("mtx", "2 1"), ("CSV", "0,1")])
def test_a_program_gets_the_cells_order_and_its_arguments_untouched(enter, written, first_row):
    body = "open('seen', 'w').write(repr(sys.argv[2:]) + open(sys.argv[1]).read())"
    arguments = ["{graph}", "-t{threads}", "{eps}", "{mu}", "$(touch x); *", "{gpus}"]
    enter(program(body, *arguments, format=written), reorder(KITE, "rev_deg"))
    seen = Path("seen").read_text()
    assert seen.startswith("['-t1', '0.5', '2', '$(touch x); *', '0']")
    assert f"\n{first_row}\n" in seen
    assert "40" not in seen


def test_braces_that_are_no_placeholder_stay():
    assert filled(["{{print}}", "${HOME}", "a{2}", "{mu}"], {"mu": "{eps}"}) == [
        "{print}",
        "${HOME}",
        "a{2}",
        "{eps}",
    ]


def test_a_run_is_not_credited_with_an_earlier_runs_output(enter):
    body = (
        f"import os\nif not os.path.exists('ran'): open('ran', 'w'); open(sys.argv[1], 'w').write({ROWS!r})"
    )
    with pytest.raises(ScancoreError, match="wrote nothing to"):
        enter(program(body, "{output}"))


def rows_read(tmp_path, text):
    (tmp_path / "rows").write_bytes(text.encode())
    return read_counts(tmp_path / "rows", KITE, Job(CELL, VARIANTS["ppscan"]), 0).tolist()


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "\ufeffMy counts\r\n\r\nU,V,Common\r\n" + ROWS.replace(" ", ",").replace("\n", "\r\n\r\n"),
        "% note\n" + ROWS.replace(" ", "\t").rstrip(),
        ROWS.replace(" ", ";") + "# end\n",
        "3 2 0.0\n2 1 1.0\n2 0 1\n1 0 1\n" + ROWS,
    ],
)
def test_rows_as_programs_write_them(tmp_path, text):
    assert rows_read(tmp_path, text) == naive_counts(KITE)


@pytest.mark.parametrize(
    ("text", "kind", "fault"),
    [
        (ROWS[:-6], WrongAnswerError, r"\(30, 40\).*gives no count, and the right count is 0"),
        (ROWS + "0 3 0", WrongAnswerError, r"\(0, 3\), which is no edge"),
        (ROWS + "0 4 1", WrongAnswerError, r"\(0, 4\), which is no edge"),
        ("0 1 5\n" + ROWS, WrongAnswerError, "counts 5 common neighbours, and there are 1"),
        (ROWS.replace("3 0", "3 -1"), WrongAnswerError, "counts -1"),
        (ROWS + "done", ScancoreError, "does not hold rows"),
        ("0 1 0.5", ScancoreError, "three whole numbers"),
        ("0 1\n", ScancoreError, "three whole numbers"),
    ],
)
def test_rows_that_are_wrong_or_unreadable(tmp_path, text, kind, fault):
    with pytest.raises(ScancoreError, match=fault) as error:
        rows_read(tmp_path, text)
    assert error.type is kind


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("Time: 1.5e-05 s", 1.5e-5),
        ("Time: 0.25.\nTime: 0.25", 0.25),
        ("Time: 0,25", "takes only 0 of 0,25"),
        ("Time: 1\nTime: 2", "matches several values"),
        ("Time: 1.2.3", "which is no number"),
        ("all done", "printed no time.*all done"),
    ],
)
def test_a_printed_number_is_read_whole_or_refused(printed, expected):
    done = Finished(printed, 0, None)
    if isinstance(expected, float):
        assert done.number(r"Time: ([\d.]+)", "time") == expected
    else:
        with pytest.raises(ScancoreError, match=expected):
            done.number(r"Time: ([\d.]+)", "time")


def test_numbas_simulator_gives_an_answer_and_no_time():
    code = """
from tests.study.bench.test_entries import *
(variant,) = variants_of("mine", {"python": "examples/cuda_kernel.py:count"})
print(loop.measure_kernel(KITE, Job(CELL, variant), Options()).to_json())
"""
    simulated = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY, env=simulated)
    record = Record.from_json(printed, "stdout")
    assert (record.status, record.triangles, record.samples) == ("emulated", 1, {})


def test_a_program_that_may_use_numbas_simulator_gets_no_time(enter, monkeypatch):
    monkeypatch.setenv("NUMBA_ENABLE_CUDASIM", "1")
    record = enter(program("print('Time: 1')", seconds=[r"Time: (\d+)"]))
    assert (record.status, record.samples, record.message) == ("emulated", {}, "NUMBA_ENABLE_CUDASIM is set")


def test_a_function_or_a_program_may_report_its_kernels_own_time(enter):
    details = "{'by_kernel_s': {'first': 0.25, 'second': np.float32(0.5)}}"
    assert enter(returning(f"KernelRun({RIGHT}, details={details})")).samples["kernels_s"] == [0.75]
    printing = program("print('Kernel: 40 ms')", kernel_seconds=[r"Kernel: (\d+)"], unit="ms")
    assert enter(printing).samples["kernels_s"] == [0.04]
    with pytest.raises(ScancoreError, match=r"by_kernel_s is 0\.25, and must give"):
        enter(returning(f"KernelRun({RIGHT}, details={{'by_kernel_s': 0.25}})"))


def test_a_program_and_its_build_get_each_combination_of_the_parameters():
    entry = {
        "command": ["./tc{block}", "{graph}", "{{block}}", "{sorts}"],
        "build": ["make", "B={block}", "{x}"],
    }
    small, large = variants_of("mine", entry | {"params": {"block": [64, 128], "sorts": [True]}})
    assert (small.name, small.family, large.params["block"]) == ("mine-block_64-sorts_true", "mine", 128)
    assert large.build == ("make", "B=128", "{x}")
    assert filled(large.command.arguments, {"graph": "g"}) == ["./tc128", "g", "{block}", "true"]
