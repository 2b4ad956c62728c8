"""Every `sh` and `python` block of the manual runs, page by page, in a folder that holds graph.txt."""

import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

from tests.support.graphs import REPOSITORY
from tests.support.mpi import isolated

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    nx.write_edgelist(nx.karate_club_graph(), tmp_path / "graph.txt", data=False)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for language, code in blocks(page):
        command = ["bash", "-euc", code] if language == "sh" else [sys.executable, "-c", code]
        if "mpi" in code:
            result = isolated(*command, cwd=tmp_path, timeout=600)
        else:
            result = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
            )
        assert result.returncode == 0, f"{code}\n{result.stderr}"


def test_the_files_that_the_manual_names_exist():
    named = {name for page in PAGES for name in re.findall(r"`(\w+/[\w/]+\.(?:py|smk))`", page.read_text())}
    assert len(named) > 20
    homes = REPOSITORY, REPOSITORY / "src/scancore"
    assert {name for name in named if not any((home / name).exists() for home in homes)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert links
    for target, heading in links:
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
