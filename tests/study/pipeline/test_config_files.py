from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scancore.study.pipeline.config import load as load_values
from scancore.study.pipeline.config_files import merged, naming_the_source, read_arguments, read_file
from scancore.support.errors import InputError
from tests.support.graphs import REPOSITORY

SHIPPED = read_file(REPOSITORY / "config.yaml")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load_layers(layers):
    with naming_the_source(layers):
        return load_values(merged(layers))


def load(text, *arguments):
    Path("mine.yaml").write_text(text, newline="")
    return load_layers([SHIPPED, read_file(Path("mine.yaml")), *read_arguments(arguments)])


@pytest.mark.parametrize(
    "word", ["012345", "007", "2024_01", "1.10", "1e3", "0x1F", "no", "On", "2024-01-02"]
)
def test_a_name_stays_as_it_was_written(word):
    catalogue = f"catalogue: {{{word}: {{generator: uniform, n: 9, k: 2}}}}\n"
    kernels = f"kernels: {{mine: {{command: [echo, {word}]}}}}\n"
    for config in (
        load(f"{catalogue}{kernels}datasets: [{word}]\nslurm: {{account: {word}}}"),
        load(catalogue + kernels, f"datasets={word}", f"slurm={{account: {word}}}"),
    ):
        assert (config.datasets, config.slurm["account"]) == ([word], word)
        assert config.kernels["mine"].command.arguments[1:] == [word]


@given(st.integers(1, 10**12), st.sampled_from(["{}", "0{}", "+{}", "{:_}", "{}.0", "{:#x}", "'{}'"]))
def test_a_number_is_the_one_that_was_written(number, spelling):
    layers = [SHIPPED, *read_arguments([f"mu={spelling.format(number)}"])]
    assert load_layers(layers).mu == [number]


@pytest.mark.parametrize(
    "text",
    [
        "mu: 010\neps: .50\nretry: yes\ntimeout_s: 1.5e+1\nbaseline: ~",
        "\ufeff# saved on Windows\r\nmu: [10]\r\n\r\neps: 5e-1\r\nretry: TRUE\r\ntimeout_s: 15\r\n",
        '{\n\t"mu": 10,\n\t"eps": 0.5, "retry": true, "timeout_s": 15.0, "baseline": null}',
        "<<: {mu: 3, eps: &half 0.5}\nmu: 10\nretry: on\ntimeout_s: 15\nsweep: {eps: *half}",
        "__use_yte__: true\nmu: ?2 * 5\neps: 0.5\nretry: true\ntimeout_s: 15",
    ],
)
def test_every_way_to_write_the_same_values(text):
    config = load(text)
    assert (config.mu, config.eps, config.retry, config.timeout_s, config.baseline) == (
        [10],
        ["0.5"],
        True,
        15,
        None,
    )


def test_no_digit_of_eps_is_lost():
    eps = "0.200000000000000000001"
    assert load(f"eps: {eps}").eps == load("{}", f"eps={eps}").eps == load(f'{{"eps": {eps}}}').eps == [eps]


def test_another_source_replaces_an_entry_and_a_parameter_changes_it():
    def entry(text):
        return load(f"catalogue: {{lfr_small: {text}}}").catalogue["lfr_small"]

    assert entry("{path: g.txt, min_weight: -.5}") == {"path": "g.txt", "min_weight": -0.5}
    assert entry("{generator: uniform, n: 9, k: 2}") == {"generator": "uniform", "n": 9, "k": 2}
    assert entry("{n: 5000}") == entry("{generator: lfr, n: 5000}") == entry("{}") | {"n": 5000}


def test_the_command_line_overrides_and_can_unset():
    config = load(
        "gpu_memory: 8G\nslurm: {account: a}", "gpu_memory=null", "slurm={partition: b}", "slurm={mpi: pmix}"
    )
    assert config.gpu_memory is None
    assert [config.slurm[key] for key in ("account", "partition", "gpu_partition", "mpi")] == [
        "a",
        "b",
        None,
        "pmix",
    ]
    assert load("gpu_memory: 8589934592").gpu_memory == 8 << 30


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("mu: 2\neps: 0.5\nmu: 3", [], "mine.yaml: the key 'mu' is given twice, again on line 3"),
        ("slurm: {account: a, 'account': b}", [], "mine.yaml: the key 'account' is given twice"),
        ('{"mu": 2, "mu": 3}', [], "mine.yaml: the key 'mu' is given twice"),
        ("{}", ["mu=2", "mu=3"], "--config: the key 'mu' is given twice"),
        ("{}", ["slurm={mpi: a, mpi: b}"], "--config: slurm: the key 'mpi' is given twice"),
        ("gpu_memory: 8", [], "mine.yaml: gpu_memory: 8 needs a unit, such as 8G"),
        ("gpu_memory: 8G", ["gpu_memory=1.5"], "--config: gpu_memory: 1.5 needs a unit"),
        ("timeout_s: 1:30", [], "mine.yaml: timeout_s: expected a number of seconds, not '1:30'"),
        ("timeout_s: .inf", [], "mine.yaml: timeout_s: expected a number of seconds"),
        ("eps: 2", ["mu=3"], "mine.yaml: eps: eps must be"),
        ("slurm: {acount: a}", ["slurm={mpi: a}"], "mine.yaml: slurm: unknown key 'acount'"),
        ("catalogue: {a: {path: x}}", ["datasets=a"], "mine.yaml: catalogue.a.path: there is no file"),
        ("mu: 2", ["mu=[2"], "--config: mu: expected a whole number"),
    ],
)
def test_a_refusal_names_the_file_the_key_and_the_cause(text, arguments, message):
    with pytest.raises(InputError) as refusal:
        load(text, *arguments)
    assert str(refusal.value).startswith(message) and "\n" not in str(refusal.value)
