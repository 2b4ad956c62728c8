"""An address's user, password and query reach the server, and nothing else."""

import base64
import json
import zipfile

import pytest

from scancore.support.addresses import identity, shown, without_secrets
from tests.support.cli import scancore
from tests.support.server import serving
from tests.support.workflow import Workspace, announcing, edge_list, some_edges

SECRETS = ("annabel", "hunter2", "t0ken")


def with_secrets(url):
    return f"{url.replace('://', '://annabel:hunter2@')}?key=t0ken&v=1"


def leaks(workspace, *said):
    texts = {str(path): path.read_bytes() for path in workspace.files("**/*") if path.is_file()}
    for path in workspace.files("*.zip"):
        with zipfile.ZipFile(path) as bundle:
            texts |= {name: bundle.read(name) for name in bundle.namelist()}
    texts |= {text: text.encode() for text in said}
    return [name for name, text in texts.items() if any(secret.encode() in text for secret in SECRETS)]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(edge_list(some_edges()).encode()) as server:
        yield server


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("see https://ann:pw@h.org/g?t=1&u=2, then", "see https://h.org/g?..., then"),
        ("not 'ftp://ann:p/w?#@h.org:21/g'", "not 'ftp://h.org:21/g'"),
        ('{"url": "http://token@h/g?t=a@b", "n": 1}', '{"url": "http://h/g?...", "n": 1}'),
        ("no file /work/https:/ann:pw@h/g?t=1", "no file /work/https:/h/g?..."),
        ("http://h:80/@ann/pkg@1 or a@b.org?", "http://h:80/@ann/pkg@1 or a@b.org?"),
    ],
)
def test_an_address_in_any_text_is_cut_down(text, cut):
    assert without_secrets(text) == without_secrets(cut) == cut


def test_a_query_tells_files_apart_and_a_password_does_not():
    assert identity("http://a:b@h/g?id=1") == identity("http://a:c@h/g?id=1") != identity("http://h/g?id=2")


def test_an_address_in_place_of_a_file_is_not_repeated(tmp_path):
    done = scancore("count", with_secrets("https://example.org/g.txt"), cwd=tmp_path)
    assert "example.org" in done.stderr and not any(secret in done.stderr for secret in SECRETS)


@pytest.mark.slow
def test_the_download_uses_them_and_no_file_or_message_has_them(tmp_path, server):
    url, workspace = with_secrets(server.url), Workspace(tmp_path)
    (workspace.path / "fetch.sh").write_text(f"curl '{url}' # see https://example.org/?page=1\n")
    kernels = {"theirs": announcing(workspace, "theirs", 1, sources=["fetch.sh"])}
    catalogue = {"mine": {"url": url}, "unused": {"url": with_secrets("http://127.0.0.1/unused.txt")}}
    workspace.configure(catalogue=catalogue, kernels=kernels, variants=["theirs"], orders=["original"])
    typed = ["--config", f"catalogue={json.dumps(catalogue)}"]

    server.faults += [{"cut": 600}, {"status": 404}]
    status, said = workspace.attempt("bundle", *typed)
    assert status == 1 and f"cannot download {server.url}: the server answered 404" in said
    assert workspace.files("downloads/mine/*.part.json") and not leaks(workspace, said)

    status, said = workspace.attempt("all", "bundle", "--verbose")
    assert status == 0 and not leaks(workspace, said)
    login = f"Basic {base64.b64encode(b'annabel:hunter2').decode()}"
    assert set(server.requests) == {("/graph.txt?key=t0ken&v=1", login)}
    with zipfile.ZipFile(workspace.path / "results/bundle.zip") as bundle:
        assert b"unused" not in bundle.read("config.yaml")
        assert b"https://example.org/?page=1" in bundle.read("fetch.sh")

    catalogue["mine"]["url"] = url.replace("hunter2", "renewed")
    assert not any(
        "downloads" in path for path in workspace.run("-n", "--config", f"catalogue={json.dumps(catalogue)}")
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "entry",
    [
        {"url": "annabel:hunter2@127.0.0.1/g.txt?key=t0ken"},
        {"url": "http://annabel:hunter2/x@127.0.0.1/g.txt"},
        {"path": with_secrets("http://127.0.0.1/g.txt")},
        with_secrets("http://127.0.0.1/g.txt"),
    ],
)
def test_a_mistake_in_the_config_is_named_without_them(tmp_path, entry):
    workspace = Workspace(tmp_path, catalogue={"mine": entry})
    status, said = workspace.attempt()
    assert status == 1 and "catalogue.mine" in said and not leaks(workspace, said)


@pytest.mark.slow
def test_a_secret_from_the_environment_is_in_no_file_and_a_bundle_has_only_the_host(
    tmp_path, server, monkeypatch
):
    url = server.url.replace("/graph", "/${TOKEN}/graph") + "?user=${WHO}"
    workspace = Workspace(tmp_path, orders=["original"])
    typed = ["--config", f"catalogue={json.dumps({'mine': {'url': url}})}"]
    monkeypatch.setenv("WHO", "annabel")
    assert "needs the environment variable TOKEN" in workspace.attempt("prepare", *typed)[1]
    monkeypatch.setenv("TOKEN", "t0ken")
    status, said = workspace.attempt("bundle", "--verbose", "-p", *typed)
    notes = [path.read_text() for path in (workspace.path / ".snakemake").rglob("*") if path.is_file()]
    assert status == 0 and not leaks(workspace, said, *notes)
    assert server.requests == [("/t0ken/graph.txt?user=annabel", None)]
    with zipfile.ZipFile(workspace.path / "results/bundle.zip") as bundle:
        assert f"url: {server.url.removesuffix('graph.txt')}...\n".encode() in bundle.read("config.yaml")


@pytest.mark.parametrize(
    ("url", "is_whole"),
    [
        ("https://h/${A}/g?key=${B}", True),
        ("https://ann:${A}@h/g", True),
        ("https://ann:pw@h/${A}", False),
        ("https://h/g?key=${A}&sign=abc", False),
        ("https://token@h/g", False),
    ],
)
def test_an_address_is_shown_whole_only_if_all_its_secrets_are_variables(url, is_whole):
    assert (shown(url) == url) == is_whole
