import pytest

from scancore.study.report import scaling
from scancore.study.report.grouping import gain, seconds_by_column, sections
from tests.support.records import SERVER, record, untimed


def dataset_of(*records):
    (section,) = sections(records)
    (dataset,) = section.datasets
    return dataset


def test_each_machine_and_setting_has_a_section_and_a_gpu_hosts_cpu_rows_join_it():
    runs = [record(), record("cuda-4-8"), record(hardware=SERVER | {"gpus": [], "cores": 4}), record(mu=2)]
    assert [(section.title, len(section.records)) for section in sections(runs)] == [
        ("Test CPU, 16 GiB; eps 0.2, mu 5", 1),
        ("Test GPU with Test server CPU, 128 GiB; eps 0.2, mu 5", 2),
        ("Test CPU, 16 GiB; eps 0.2, mu 2", 1),
    ]


def test_two_kinds_of_card_in_like_hosts_stay_apart():
    other = record("cuda-4-8", hardware=SERVER | {"gpus": ["Other GPU"]})
    assert len(sections([record("cuda-4-8"), other])) == 2


def test_a_cell_measured_twice_keeps_its_newest_time():
    newest = record(seconds=2, created="2021")
    failed = untimed("cpu-pivot", "out of memory", created="2022")
    assert dataset_of(record(), newest, failed).records == [newest]


def test_two_graphs_of_one_name_stay_apart():
    (section,) = sections([record(), record(graph_notes={"fingerprint": "1111bbbb"})])
    assert [dataset.name for dataset in section.datasets] == ["g (0000aaaa)", "g (1111bbbb)"]


@pytest.mark.parametrize(("repeats", "rounds", "time"), [(1, 1, 10), (3, 1, 9), (4, 1, 8.5), (4, 2, 57**0.5)])
def test_the_phases_add_up_to_the_geometric_mean_of_the_rounds_medians(repeats, rounds, time):
    compute, cores = [1, 8, 2, 5][:repeats], [9, 1, 2, 3][:repeats]
    totals = [first + second for first, second in zip(compute, cores, strict=True)]
    run = record(samples={"core_checking_s": totals, "compute_s": compute, "sim_cal_s": cores})
    run.rounds = run.rounds[:rounds]
    seconds = seconds_by_column(run)
    assert [seconds["compute_s"] + seconds["sim_cal_s"], seconds["core_checking_s"]] == pytest.approx(
        [time, time]
    )


def test_one_gpu_is_the_footing_even_if_a_variant_only_ran_on_more():
    dataset = dataset_of(record("cuda-4-8"), record("cuda-4-8", gpus=2), record("cuda-1-32", gpus=2))
    assert [run.gpus for run in dataset.comparable] == [1]


def test_one_gpu_starts_the_static_and_the_dynamic_series():
    dataset = dataset_of(
        record("cuda-4-8", 8),
        record("cuda-4-8", 4, gpus=4, details={"busy_s": [3, 1, 1, 1]}),
        record("cuda-4-8", 2, gpus=4, balance="dynamic"),
    )
    static, dynamic = scaling.series(dataset, "gpus")
    assert list(static) == list(dynamic) == [1, 4]
    assert [gain(*scaling.ends(line)).ratio for line in (static, dynamic)] == pytest.approx([2, 4])
    assert scaling.imbalance(static[4]) == 2
