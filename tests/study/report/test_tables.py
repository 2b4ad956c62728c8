import csv
import re
import shutil
import subprocess
from html import unescape

import pytest
from markdown_it import MarkdownIt

from scancore.study.bench.record import Record
from scancore.study.report import TABLE_FORMATS, TABLE_NAMES
from scancore.study.report.tables import write_tables
from scancore.study.report.timings import write_csv
from tests.support.records import AWKWARD_NAMES, LAPTOP, SERVER, like_published, record, untimed

TIMES = "\N{MULTIPLICATION SIGN}"


@pytest.fixture
def written(tmp_path):
    def text_of(records, name="core_checking.md"):
        write_tables(records, tmp_path)
        return (tmp_path / name).read_text("utf-8")

    return text_of


@pytest.fixture
def csv_rows(tmp_path):
    def rows_of(records):
        write_csv(records, tmp_path / "timings.csv")
        with (tmp_path / "timings.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return rows_of


def test_a_table_for_each_dataset_and_order_has_the_published_columns_and_the_winner_bold(written):
    runs = [record(dataset=name, order=order) for name in "gh" for order in ("rev_deg", "original")]
    text = written([*runs, record("cpu-merge", 20)])
    titles = [line for line in text.splitlines() if line.startswith("### ")]
    assert text.count("**cpu-pivot**") == 1  # a lone row wins nothing
    assert titles == ["### g, original", "### g, rev_deg", "### h, original", "### h, rev_deg"]
    assert (
        "| cpu-merge | 20.00 | 2.00 | 4.00 | 14.00 | 0.0000250 |\n"
        "| **cpu-pivot** | **1.00** | **0.10** | **0.20** | **0.70** | **0.000500** |\n"
    ) in text


def test_rows_within_the_best_rows_noise_are_named(written):
    text = written([record(), record("cpu-merge", 1.02), record("cpu-bitmap", 2)])
    assert "Undecided against cpu-merge." in text
    assert "**" not in text


def test_no_cpu_time_stands_under_a_gpu_heading(written):
    on_gpu, on_cpu = written([record("cuda-4-8"), record(hardware=SERVER)]).split("### ")[1:]
    assert "| Real Comp & Data Transfer Time (GPU) |" in on_gpu
    assert "cpu-pivot" not in on_gpu
    assert "GPU" not in on_cpu


def test_the_summary_has_spreads_labels_and_bold_only_for_a_checked_win(written):
    runs = [record(), record("theirs", 2, clock="wall"), record("unknown", 0.1, checked="nothing")]
    runs += [record(dataset="h"), record("theirs", 1.02, dataset="h", clock="wall")]
    runs += [untimed("unknown", "timed out", dataset="h"), untimed("cuda-4-8", "too few GPUs")]
    text = written(runs, "summary.md").replace("\N{PLUS-MINUS SIGN}", "+-")
    assert "| Dataset | Order | cpu-pivot | theirs (wall time) | unknown (unchecked) |" in text
    assert "| g | original | **1.00 +-1%** | 2.00 +-1% | 0.100 +-1% |" in text
    assert "| h | original | 1.00 +-1% | 1.02 +-1% | timed out |" in text
    assert "Not timed (too few GPUs): cuda-4-8." in text


def test_a_cell_without_a_time_says_why(written):
    text = written(
        [
            record(),
            record("ppscan", 0),
            record("cuda-1-32", 0.123, status="emulated", hardware=LAPTOP),
            untimed("cpu-merge", "out of memory"),
            untimed("cuda-4-8", "too few GPUs", gpus=2),
        ]
    )
    assert "| cpu-merge | out of memory |" in text
    assert "| ppscan | too short for its clock |" in text
    assert "| cuda-1-32, 1 GPU | emulated, not timed |" in text
    assert "Not timed on 2 GPUs (too few GPUs): cuda-4-8." in text
    assert "0.123" not in text


def test_our_times_stand_beside_the_published_ones_with_both_machines_named(written):
    runs = like_published(["webgraph_it"], factor=0.5)
    pivot = record("cuda-pivot", 2, dataset="webgraph_it", order="rev_deg", edges=runs[0].edges)
    text = written([*runs, pivot], "published.md")
    assert "Here: Test GPU with Test server CPU, 128 GiB. Published: NVIDIA TITAN Xp" in text
    assert f"| cuda-bitmap-warp-per-vertex | 199 | 398 | 2.00{TIMES} (1.96 to 2.05) | 4.00 | 8.01 |" in text
    assert f"| 2.00 | (8.01) | 4.00{TIMES} (" in text


def test_an_old_record_s_projection_opens_and_is_not_shown(written):
    runs = like_published(["snap_orkut"], gpus=(1, 2))
    for run in runs:
        run.details["projected_compute_s"] = {"static": {"8": 1.0}}
    text = written([Record.from_json(run.to_json(), "old") for run in runs], "scaling.md")
    assert "| Variant | 1 GPU | 2 GPUs | Imbalance |" in text and "8 GPUs" not in text


def test_a_table_over_ranks_gives_the_communication(written):
    details = {"communication_s": 0.125, "communication_bytes": 3 << 20}
    text = written([record(), record(seconds=0.5, ranks=2, details=details)], "scaling.md")
    assert f"| cpu-pivot | 1.00 | 0.500; 2.00{TIMES} (1.92 to 2.09) | 25%, 3.00 MiB |" in text


def test_every_file_is_written_even_without_records(written, tmp_path):
    assert "no records" in written([])
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{n}.{f}" for n in TABLE_NAMES for f in TABLE_FORMATS
    }


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_a_name_stays_text_in_markdown(written, name):
    page = (
        MarkdownIt()
        .enable(["table", "strikethrough"])
        .render(written([record(name, dataset=name), record(seconds=9, dataset=name)]))
    )
    for opening, closing in (("<h3>", ", original</h3>"), ("<td><strong>", "</strong></td>")):
        content = page.partition(opening)[2].partition(closing)[0]
        assert "<" not in content
        assert unescape(content) == name


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_the_latex_compiles_and_with_graphicx_fits_the_page(tmp_path, packages):
    awkward = [record(name, dataset=name) for name in AWKWARD_NAMES]
    write_tables([*like_published(gpus=(1, 2)), *awkward, untimed("cpu-merge", "timed out")], tmp_path)
    paper = [r"\documentclass[twocolumn]{article}", rf"\usepackage{{{packages}}}", r"\begin{document}"]
    paper += [*(rf"\input{{{name}}}" for name in TABLE_NAMES), r"\end{document}"]
    (tmp_path / "paper.tex").write_text("\n".join(paper))
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stdout[-2000:].decode(errors="replace")
    assert b"Overfull" not in run.stdout or "graphicx" not in packages
    labels = re.findall(r"newlabel\{(.*?)\}", (tmp_path / "paper.aux").read_text())
    assert "tab:summary-1" in labels
    assert len(labels) == len(set(labels))


def test_the_csv_has_a_row_for_each_job_and_times_only_where_measured(csv_rows):
    timed, emulated, marked = csv_rows(
        [
            record(seconds=2, spread=(0.5, 1, 2)),
            record("cuda-4-8", status="emulated", details={"communication_s": 1.0, "busy_s": [1, 2]}),
            untimed("cuda-1-32", "too few GPUs"),
        ]
    )
    assert ",".join(timed).startswith(
        "dataset,order,variant,gpus,threads,status,vertices,edges,triangles,cores,"
        "core_checking_s,bin_search_s,sim_cal_s,compute_s,without_transfer_s,"
    )
    assert ",".join(timed.values()).startswith(
        "g,original,cpu-pivot,0,2,ok,100,500,40,7,2,0.2,0.4,1.4,2,1,4,1"
    )
    assert (timed["task"], timed["rounds"], timed["edges_per_s"]) == ("core-checking", "3", "250")
    assert {emulated[column] for column in emulated if column.endswith("_s") or column == "imbalance"} == {""}
    assert (marked["status"], marked["triangles"]) == ("too few GPUs", "")


def test_a_name_stays_text_in_a_spreadsheet(csv_rows):
    names = [row["dataset"] for row in csv_rows([record(dataset=name) for name in AWKWARD_NAMES])]
    assert [name.removeprefix("'") for name in names] == AWKWARD_NAMES
    assert not any(name.startswith(tuple("=+-@")) for name in names)
