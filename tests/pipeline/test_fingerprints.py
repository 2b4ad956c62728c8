import os
import shutil

import pytest

from scancore.bench.peers import PEERS
from scancore.kernel.registry import KERNELS
from scancore.pipeline import fingerprints
from tests.support.graphs import REPOSITORY

MODULES = {variant: target.partition(":")[0] for variant, target in (KERNELS | PEERS).items()}


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """The variants whose fingerprint changes when a module, in a copy of the source, is edited."""
    shutil.copytree(REPOSITORY / "src", tmp_path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(fingerprints, "_SOURCES", tmp_path / "src")

    def prints():
        return {variant: fingerprints.of_variant.__wrapped__(variant, False, None) for variant in MODULES}

    def edit(module):
        before = prints()
        with fingerprints.source_file(module).open("a") as source:
            source.write("# edited\n")
        return {variant for variant, after in prints().items() if after != before[variant]}

    return edit


def test_editing_a_kernel_concerns_only_the_variants_in_its_file(changed_by):
    for module in set(MODULES.values()):
        assert changed_by(module) == {variant for variant in MODULES if MODULES[variant] == module}, module


def test_shared_code_concerns_its_users(changed_by):
    assert changed_by("scancore.scan.similarity") == set(MODULES)
    assert changed_by("scancore.cuda.device") == {kernel for kernel in KERNELS if kernel.startswith("cuda")}
    assert changed_by("scancore.report.page") == changed_by("scancore.support.errors") == set()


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
