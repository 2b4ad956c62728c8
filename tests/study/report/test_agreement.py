import pytest

from scancore.study.datasets.catalogue import PUBLISHED
from scancore.study.report.agreement import compare, faults
from tests.support.records import record, untimed


def test_every_kind_of_run_is_compared_and_a_marked_cell_is_not():
    runs = [
        record(),
        record("cuda-4-8", order="rev_deg"),
        record("cuda-2-16", status="emulated", samples={}),
        record("ppscan", triangles=None, digest=None),
    ]
    (agreement,) = compare([*runs, untimed("cuda-1-32", "out of memory")])
    assert (agreement.records, agreement.faults) == (runs, [])


@pytest.mark.parametrize("status", ["ok", "emulated", "untimed"])
@pytest.mark.parametrize("field", ["vertices", "edges", "triangles", "cores", "digest", "cores_digest"])
def test_the_odd_one_out_is_named_first(field, status):
    odd = record("cuda-4-8", order="rev_deg", status=status, **{field: 9})
    (fault,) = faults([record(), record("cpu-merge"), odd])
    assert f"of g disagree on {field}: 9 from cuda-4-8 (rev_deg), but" in fault


@pytest.mark.parametrize("other", [{"eps": "0.5"}, {"mu": 2}, {"graph_notes": {"fingerprint": "another"}}])
def test_another_setting_or_another_graph_of_the_same_name_is_not_compared(other):
    assert [found.faults for found in compare([record(), record(cores=1, **other)])] == [[], []]


def test_one_eps_written_in_two_ways_is_one_setting():
    assert compare([record(), record(eps="0.20", cores=1)])[0].faults


@pytest.mark.parametrize("exact", [True, False])
def test_known_triangles_are_an_error_or_under_the_published_cleaning_a_warning(exact):
    (agreement,) = compare([record(graph_notes={"known_triangles": 41, "known_exactly": exact})])
    message = ["g has 40 triangles where the catalogue says 41"]
    assert (agreement.faults, agreement.warnings) == ((message, []) if exact else ([], message))


def test_a_published_name_is_held_to_its_triangles_only_at_its_size():
    assert not faults([record(dataset="snap_orkut")])
    assert "627,584,181" in faults([record(dataset="snap_orkut", edges=PUBLISHED["snap_orkut"]["edges"])])[0]
