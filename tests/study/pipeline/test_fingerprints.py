import os
import shutil
from pathlib import Path

import pytest

from scancore.study.bench import fingerprints
from scancore.study.bench.variants import VARIANTS
from scancore.support import source_digest
from tests.support.graphs import REPOSITORY
from tests.support.workflow import script, variant_of

EDIT = "\nEDITED = 1\n"


def forget():
    source_digest._parsed.cache_clear()
    source_digest._own_file.cache_clear()
    fingerprints.of_input.cache_clear()
    fingerprints.of_modules.cache_clear()


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """The keys of `digests()` whose value changes when a file, in a copy of the package, is added to."""
    shutil.copytree(
        REPOSITORY / "src/scancore", tmp_path / "scancore", ignore=shutil.ignore_patterns("__py*")
    )
    monkeypatch.setattr(source_digest, "PACKAGE", tmp_path / "scancore")
    forget()
    monkeypatch.chdir(tmp_path)

    def edit(path, digests=of_shipped, text=EDIT):
        before = digests()
        Path(path).write_text(Path(path).read_text() + text)
        forget()
        return {key for key, after in digests().items() if after != before[key]}

    yield edit
    forget()


def of_shipped(task="core-checking"):
    return {name: fingerprints.of_variant(variant, task, False) for name, variant in VARIANTS.items()}


@pytest.mark.parametrize(
    ("file", "variants"),
    [
        ("cpu/bitmap.py", {"cpu-bitmap"}),
        ("cpu/merge.py", {"cpu-merge", "cpu-pruned", "cpu-auto"}),  # auto counts its sample by merging
        ("cuda/published/bitmap.py", {"cuda-bitmap-warp-per-vertex"}),
        ("scan/pruned/rules.py", {"cpu-pruned", "cpu-auto"}),
        ("scan/at_pivots.py", {"cpu-pivot", "cpu-pruned", "cpu-auto"}),
        ("study/bench/libraries.py", {"networkit", "graphblas"}),
        ("cuda/device.py", {name for name in VARIANTS if VARIANTS[name].gpu}),
        ("cuda/driver.py", {name for name in VARIANTS if VARIANTS[name].gpu}),
        ("support/jit.py", set(VARIANTS) - {"ppscan"}),
        *((file, set()) for file in ("study/report/page.py", "support/errors.py", "scan/registry.py")),
        *((file, set()) for file in ("study/bench/loop.py", "graph/build.py", "cuda/emulator/threads.py")),
        ("scan/from_counts.py", set()),
    ],
)
def test_an_edit_concerns_the_variants_that_run_the_file(changed_by, file, variants):
    assert changed_by(f"scancore/{file}") == variants


def test_clustering_code_concerns_the_cluster_task(changed_by):
    assert "cpu-merge" in changed_by("scancore/scan/from_counts.py", lambda: of_shipped("cluster"))


def test_which_function_an_import_gives_is_part_of_the_code(changed_by):
    """Both modules are imported already, so only the import itself tells the two apart."""
    line = "\nfrom scancore.{} import sample_entries\n"
    own = Path("scancore/cpu/merge.py")
    text = own.read_text()
    digests = set()
    for module in ("support.jit", "support.parallel"):
        own.write_text(text + line.format(module))
        forget()
        digests.add(of_shipped()["cpu-merge"])
    assert len(digests) == 2


def test_comments_and_docstrings_concern_nobody(changed_by):
    assert changed_by("scancore/cpu/pivot/lists.py", text='\n# why\n"""More words."""\n') == set()


def test_an_edit_to_report_code_concerns_its_output(changed_by):
    def digests():
        return {part: fingerprints.of_modules(f"study.report.{part}") for part in ("tables", "plots", "page")}

    assert changed_by("scancore/study/report/statistics.py", digests) == {"tables", "plots", "page"}
    assert changed_by("scancore/study/report/plots/bars.py", digests) == {"plots", "page"}
    assert changed_by("scancore/study/report/templates/report.css", digests) == {"page"}


@pytest.mark.parametrize(
    ("file", "variants"),
    [
        ("kernel.py", {"function"}),
        ("helper.py", {"function", "script"}),
        ("package/inner.py", {"module"}),
        ("table.bin", {"module"}),
        ("program", {"program"}),
        ("log.txt", set()),
    ],
)
def test_an_edit_to_a_users_file_concerns_its_variants(changed_by, file, variants):
    Path("package").mkdir()
    files = {
        "kernel.py": "import helper",
        "run.py": "from helper import x",
        "package/a.py": "from . import inner",
    }
    for name in (*files, "helper.py", "package/inner.py", "table.bin", "log.txt"):
        Path(name).write_text(files.get(name, ""))
    script(Path("program"), "")
    entries = {
        "function": {"python": "kernel.py:count"},
        "module": {"python": "package.a:count", "sources": ["table.bin"]},
        "script": {"command": ["true", "run.py"]},
        "program": {"command": ["./program", "log.txt"]},
    }

    def digests():
        return {
            name: fingerprints.of_variant(variant_of(name, entries[name]), "count", False) for name in entries
        }

    assert changed_by(file, digests) == variants


@pytest.mark.parametrize("largest_hashed", [0, 100])
def test_an_input_changed_in_place_under_its_old_time(tmp_path, monkeypatch, largest_hashed):
    monkeypatch.setattr(fingerprints, "_LARGEST_HASHED_FILE", largest_hashed)
    fingerprint, path = fingerprints.of_input.__wrapped__, tmp_path / "g.txt"
    path.write_text("1 2\n")
    before, status = fingerprint(path), path.stat()
    assert fingerprint(path) == before
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("1 3\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert fingerprint(path) != before


def test_a_change_anywhere_in_a_folder_of_parts_is_seen(tmp_path):
    def digest():
        forget()
        return fingerprints.of_input(str(tmp_path))

    (tmp_path / "a=1").mkdir()
    digests = [digest()]
    for content in ("one", "two"):
        (tmp_path / "a=1/part.parquet").write_text(content)
        digests.append(digest())
    (tmp_path / "a=1").rename(tmp_path / "a=2")
    assert len({*digests, digest()}) == 4
