import base64
import os
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from scancore.study.report.page import write_page
from tests.support.records import AWKWARD_NAMES, LAPTOP, like_published, on_cpu, record, untimed


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


def page_of(records, folder):
    write_page(records, folder / "report.html")
    return Page((folder / "report.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    """The page of a laptop's run with a GPU host's records, and its file."""
    folder = tmp_path_factory.mktemp("report")
    return page_of(on_cpu(["g"]) + like_published(["snap_orkut"]), folder), folder / "report.html"


def test_the_findings_come_first_and_both_machines_are_there(merged):
    page, _ = merged
    parts = [
        "findings",
        "summary",
        "comparisons",
        "core_checking",
        "published",
        "datasets",
        "plots",
        "agreement",
        "hardware",
    ]
    assert page.values("id") == parts
    assert {"Test CPU, 16 GiB", "Test GPU with Test server CPU, 128 GiB"} <= set(page.texts)
    assert "scancore 0.1.0, numba 0.68" in page.texts
    assert "All answers agree: 18 runs on 2 graphs were compared." in page.texts


def test_the_page_needs_nothing_from_outside(merged):
    page, path = merged
    assert {link for link in page.values("href") if link != "data:,"} == {f"#{i}" for i in page.values("id")}
    assert len(page.values("src")) == 5
    assert all(source.startswith("data:image/svg+xml") for source in page.values("src"))
    assert not any(word in path.read_text("utf-8") for word in ("<script", "url(", "@import"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_every_plot_within_the_window(merged, tmp_path):
    probe = """<script>onload = () => {
        const shown = [...document.images].filter(image => image.naturalWidth).length;
        document.body.textContent = `shown ${shown}, too wide ${document.body.scrollWidth > innerWidth}`;
    }</script>"""
    (tmp_path / "probe.html").write_text(merged[1].read_text("utf-8") + probe, "utf-8")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    command = ["chromium", "--headless", "--no-first-run", *(f"--disable-{feature}" for feature in quiet)]
    command += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command += ["--window-size=600,800", "--dump-dom", (tmp_path / "probe.html").as_uri()]
    assert (
        "shown 5, too wide false"
        in subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    )


def test_names_stay_text_in_the_page_and_its_plots(tmp_path):
    hardware = LAPTOP | {"cpu": "<b>CPU"}
    page = page_of([record(dataset=name, hardware=hardware) for name in [*AWKWARD_NAMES, "\0\n图"]], tmp_path)
    assert not {"b", "script"} & {tag for tag, _ in page.elements}
    assert set(AWKWARD_NAMES) <= set(page.texts)
    overview = ElementTree.fromstring(base64.b64decode(page.values("src")[0].partition(",")[2]))
    assert {*AWKWARD_NAMES, "\\x00\\n图"} <= set(overview.itertext())


def test_a_disagreement_between_machines_is_the_first_thing_said(tmp_path):
    page = page_of([record(samples={}), record("cuda-4-8", samples={}, digest="other")], tmp_path)
    after_heading = [text for text in page.texts[page.texts.index("Main findings") + 1 :] if text]
    assert after_heading[0] == "The answers disagree on g. Trust none of these times."


@pytest.mark.parametrize("records", [[], [untimed("cuda-4-8", "too few GPUs")], [record("ppscan", 0)]])
def test_a_run_without_any_time_still_gets_its_page(records, tmp_path):
    page = page_of(records, tmp_path)
    assert page.values("src") == []
    assert "not drawn. No cell has a measured time." in page.texts
