import sys
from types import SimpleNamespace

import pytest

from scancore.graph import store
from scancore.graph.generators import generate
from scancore.study.pipeline import slurm
from scancore.study.pipeline.resources import Need, Needs
from scancore.study.pipeline.snakemake_internals import check_request
from scancore.support.errors import InputError, UnavailableError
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

    def needs(**site):
        config = load_config(slurm=site)
        return Needs(config, slurm.Site.ask(config.slurm))

    return needs


def cell(dataset, variant="cpu-pivot"):
    fields = {"order": "original", "gpus": "0", "balance": "static", "threads": "all", "ranks": "1"}
    return {"dataset": dataset, "variant": variant, **fields}


def test_a_missing_slurm_plugin_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "snakemake_executor_plugin_slurm", None)
    with pytest.raises(UnavailableError, match="needs the slurm extra"):
        check_request({})


def test_sinfo_lines():
    nodes = [slurm.Node.parse(line) for line in SINFO.splitlines()]
    assert [node.gpus for node in nodes] == [0, 0, 0, 4, 3, 7]
    assert [node.minutes for node in nodes[:4]] == [30, 2880, 2880, 720]
    assert [node.partition for node in nodes if node.is_default] == ["short"]


@pytest.mark.parametrize(
    ("dataset", "job", "peak_gb", "seconds"),
    [  # as measured, in docs/performance.md
        ("n50_m20_1billion_edge", "measure", 22.0, 4 * 248),
        ("n50_m20_1billion_edge", "generate", 9.4, 300),
        ("lfr_graphs/n6000000_k40_C0dot3_Bin", "measure", 2.8, 4 * 24.6),
        ("lfr_graphs/n6000000_k40_C0dot3_Bin", "generate", 2.6, 303),
    ],
)
def test_a_job_asks_for_what_it_really_took_and_less_than_twice_the_memory(dataset, job, peak_gb, seconds):
    needs = Needs(load_config())
    need = (
        needs.measure(cell(dataset)) if job == "measure" else needs.generate(SimpleNamespace(dataset=dataset))
    )
    assert peak_gb < need.mem_mb * 2**20 / 1e9 < 2 * peak_gb
    assert 60 * need.minutes > 2 * seconds


def test_a_job_asks_for_the_disk_that_its_store_takes(tmp_path):
    entry = {"generator": "uniform", "n": 20_000, "k": 30}
    store.save(generate(entry), tmp_path / "made.csr")
    needs = Needs(load_config(catalogue={"made": entry}))
    taken_mb = (tmp_path / "made.csr").stat().st_size / 2**20
    assert taken_mb < needs.generate(SimpleNamespace(dataset="made")).disk_mb < 4 * taken_mb


def test_friendster_gets_the_disk_for_its_download_and_its_store():
    needs, friendster = (
        Needs(load_config()),
        SimpleNamespace(dataset="snap_friendster"),
    )
    assert needs.download(friendster).disk_mb > 9000
    assert needs.convert(friendster).disk_mb > (8 * 65_608_366 + 8 * 1_806_067_135) / 2**20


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


@pytest.mark.parametrize(
    ("given", "place"),
    [
        ({"partition": "lung"}, "slurm.partition"),
        ({"gpu_partition": "cards,lung"}, "slurm.gpu_partition"),
    ],
)
def test_a_wrong_partition_is_named(cluster, given, place):
    with pytest.raises(InputError, match=f"^{place}: .* 'lung'; choose from cards, long, other, short"):
        cluster(**given)


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ({"CoreSpecCount": "2", "ThreadsPerCore": "2", "MemSpecLimit": "2000"}, (4, 30000)),
        ({"CPUEfctv": "7", "CoreSpecCount": "1", "MaxCPUsPerNode": "UNLIMITED"}, (7, 32000)),
        ({"CPUEfctv": "7", "MaxCPUsPerNode": "6"}, (6, 32000)),
        ({"MaxMemPerNode": "9000"}, (8, 9000)),
        ({"CPUEfctv": "7", "MaxMemPerNode": "UNLIMITED", "MaxMemPerCPU": "500"}, (7, 3500)),
        ({"MaxMemPerCPU": "0"}, (8, 32000)),
    ],
)
def test_what_a_node_reserves_or_its_partition_forbids_is_not_asked_for(settings, left):
    node = slurm.Node.parse(SINFO.splitlines()[0]).within(settings)
    assert (node.cpus, node.mem_mb) == left


@pytest.mark.parametrize(("ranks", "mem_mb"), [(1, 400_000), (2, 256_000)])
def test_the_memory_fits_as_many_nodes_as_the_job_takes(cluster, ranks, mem_mb):
    assert cluster(partition="long").request(Need(400_000, 1, 1, ranks=ranks, timed=True))["mem_mb"] == mem_mb


def test_each_of_a_list_of_partitions_can_run_the_job(cluster):
    request = cluster(partition="long,short").request(Need(100_000, 1, 100, ranks=2, timed=True))
    assert [request[key] for key in ("nodes", "threads", "mem_mb", "runtime")] == [1, 4, 32_000, 30]
    assert cluster(gpu_partition="cards,other").request(Need(1, 1, 1, gpus=7, timed=True))["gpu"] == 4


@pytest.mark.parametrize(("timed", "sent"), [(True, "--nice=5 --exclusive"), (False, "--nice=5")])
def test_the_users_options_and_ours_both_hold(cluster, timed, sent):
    assert cluster(extra="--nice=5").request(Need(1, 1, 1, timed=timed))["slurm_extra"] == sent


@pytest.mark.parametrize(
    ("gres", "sent"),
    [
        ("gpu", ("gpu:2", None)),
        ("gpu:a100", ("gpu:a100:2", None)),
        ("gpu:4", ("gpu:4", None)),
        (None, (None, 2)),
    ],
)
def test_gpus_are_asked_for_in_one_way(cluster, gres, sent):
    needs = cluster(gres=gres)
    resources = needs.resources(lambda _: Need(1, 1, 1, gpus=2, timed=True), timed=True, gpu=True)
    values = {key: resources[key](None, 1) for key in resources.keys() & {"gres", "gpu"}}
    assert (values.get("gres"), values.get("gpu")) == sent


def test_account_and_partition_are_set_only_when_named(cluster):
    assert not cluster().fixed(1, 1).keys() & {"slurm_account", "slurm_partition"}
    resources = cluster(account="lab", partition="long").fixed(1, 1)
    assert (resources["slurm_account"], resources["slurm_partition"](None, 1)) == ("lab", "long")


def test_a_kind_of_gpu_picks_the_partition_that_has_it(cluster):
    asked = cluster(gres="gpu:1g.10gb").request(Need(1, 1, 1, gpus=2, timed=True))
    assert (asked["slurm_partition"], asked["gres"]) == ("other", "gpu:1g.10gb:2")
    with pytest.raises(InputError, match=r"the kinds are: 1g\.10gb, a100, v100"):
        cluster(gres="gpu:h100")


def test_a_sites_options_pass_the_plugins_rules(cluster, monkeypatch):
    monkeypatch.setattr(slurm, "all_nodes", lambda: [slurm.Node.parse("new*|32|9000|gpu:h100-80:4|infinite")])
    site = {
        "extra": "--qos=long --nice=5 -C 'a|b'",
        "gres": "gpu:h100-80",
        "reservation": "mine",
        "exclusive": False,
    }
    asked = cluster(**site).request(Need(1, 1, 1, gpus=1, timed=True))
    assert (asked["qos"], asked["constraint"], asked["threads"]) == ("long", "a|b", 8)
    assert asked["slurm_extra"] == "--nice=5 --reservation=mine --gpus-per-node=h100-80:1"
    check_request(asked)


@pytest.mark.parametrize(
    ("resources", "cause"),
    [
        ({"slurm_extra": "--mem=5G"}, "would refuse"),
        ({"gres": "gpu:h100-80:1"}, "would refuse"),
        ({"mpi": "srun", "tasks": 1}, "would refuse"),
        ({"clusters": "other"}, "another cluster"),
        ({"slurm_extra": "--nice -M other"}, "another cluster"),
    ],
)
def test_what_the_plugin_would_refuse_or_lose_is_refused_in_the_plan(cluster, resources, cause):
    with pytest.raises(InputError, match=cause):
        check_request(resources)
    if extra := resources.get("slurm_extra"):
        with pytest.raises(InputError, match=cause):
            cluster(extra=extra)
