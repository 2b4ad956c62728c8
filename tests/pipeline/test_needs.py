from types import SimpleNamespace

import pytest

from scancore.pipeline import slurm
from scancore.pipeline.needs import Need, Needs
from scancore.support.errors import InputError
from tests.support.workflow import load_config

# In the forms that the sinfo manual gives for %P, %c, %m, %G and %l.
SINFO = """\
short*|8|32000|(null)|30:00
long|64|256000|(null)|2-00:00:00
long|48|512000|(null)|2-00:00:00
cards|32|128000|gpu:a100:4(S:0-1),shard:16|12:00:00
cards|16|64000|gpu:v100:1(S:0),gpu:2|12:00:00
other|4|8000|gpu:1g.10gb:7|infinite"""


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr(slurm, "all_nodes", lambda: [slurm.Node.parse(line) for line in SINFO.splitlines()])
    return lambda **site: Needs(load_config(slurm=site), on_slurm=lambda: True)


def cell(dataset, variant="cpu-pivot"):
    fields = {"order": "original", "gpus": "0", "balance": "static", "threads": "all", "ranks": "1"}
    return {"dataset": dataset, "variant": variant, **fields}


def test_sinfo_lines():
    nodes = [slurm.Node.parse(line) for line in SINFO.splitlines()]
    assert [node.gpus for node in nodes] == [0, 0, 0, 4, 3, 7]
    assert [node.minutes for node in nodes[:4]] == [30, 2880, 2880, 720]
    assert [node.partition for node in nodes if node.is_default] == ["short"]


def test_needs_follow_the_size_of_the_dataset():
    needs = Needs(load_config(), on_slurm=lambda: False)
    small, large = (needs.measure(cell(name)) for name in ("snap_pokec", "snap_friendster"))
    csr_mb = (8 * 65_608_366 + 8 * 1_806_067_135) / 2**20
    assert 3 * csr_mb + 1000 <= large.mem_mb <= 3 * csr_mb + 1200
    assert small.mem_mb < 2000
    assert large.minutes > 10 * small.minutes
    friendster = SimpleNamespace(dataset="snap_friendster")
    assert needs.build(friendster).disk_mb > csr_mb
    assert needs.download(friendster).disk_mb > 9000


def test_a_timed_job_takes_every_core_whatever_it_uses():
    request = Needs(load_config(), on_slurm=lambda: False).request(Need(1, 1, 1, threads=1, timed=True))
    assert request["threads"] > 1000


def test_each_attempt_doubles_the_memory_up_to_the_largest_node(cluster):
    requests = [cluster().request(Need(10_000, 1, 100, timed=True), attempt) for attempt in (1, 2, 3)]
    assert [request["mem_mb"] for request in requests] == [10_000, 20_000, 32_000]
    assert {(r["slurm_partition"], r["threads"], r["runtime"]) for r in requests} == {("short", 8, 30)}


@pytest.mark.parametrize(("wanted", "granted", "threads"), [(1, 1, 16), (4, 4, 32), (8, 4, 32)])
def test_gpu_requests_fit_some_node(cluster, wanted, granted, threads):
    request = cluster(partition="long").request(Need(1, 1, 1, gpus=wanted, timed=True))
    assert (request["slurm_partition"], request["gpu"], request["threads"]) == ("cards", granted, threads)


def test_a_partition_without_gpus_is_asked_for_none(cluster):
    assert cluster(gpu_partition="long").request(Need(1, 1, 1, gpus=2, timed=True))["gpu"] is None


@pytest.mark.parametrize(("ranks", "nodes", "threads", "mem_mb"), [(2, 2, 48, 1000), (4, 2, 24, 2000)])
def test_ranks_spread_over_the_nodes(cluster, ranks, nodes, threads, mem_mb):
    request = cluster(partition="long").request(Need(1000, 1, 1, ranks=ranks, timed=True))
    assert [request[key] for key in ("tasks", "nodes", "threads", "mem_mb")] == [
        ranks,
        nodes,
        threads,
        mem_mb,
    ]


def test_a_wrong_partition_is_named(cluster):
    with pytest.raises(InputError, match="no partition 'lung'; choose from cards, long, other, short"):
        cluster(partition="lung").request(Need(1, 1, 1))


def test_account_and_partition_are_set_only_when_named(cluster):
    assert not cluster().fixed(1, 1).keys() & {"slurm_account", "slurm_partition"}
    resources = cluster(account="lab", partition="long").fixed(1, 1)
    assert (resources["slurm_account"], resources["slurm_partition"](None, 1)) == ("lab", "long")
