import pytest

from scancore.network.slurm import expand_hosts, parse_topology, read_topology, task_switches
from scancore.support.errors import InputError

CONF = """\
# The top comes first, so its children are forward references.
switchname=top SWITCHES=s[0-1] LinkSpeed=100
SwitchName=s0 Nodes=tux[0-1,12],\\
x1.lab  # a comment

SwitchName = s1 Nodes="tux[08-11]"
"""
SHOWN = """\
SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[1-2]
SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[3-5]
SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-5] Switches=s[0-1]
"""


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("tux[0-2,12],x1", "tux0 tux1 tux2 tux12 x1"),
        ("n[08-10]", "n08 n09 n10"),
        ("r[1-2]n[1-2].ib", "r1n1.ib r1n2.ib r2n1.ib r2n2.ib"),
    ],
)
def test_host_lists(text, hosts):
    assert expand_hosts(text) == hosts.split()


@pytest.mark.parametrize("text", ["n[1-", "n[3-1]", "n[a]", "n[0-99999999999]", "a[0-9999]b[0-9999]"])
def test_wrong_host_lists_are_refused(text):
    with pytest.raises(InputError):
        expand_hosts(text)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_as_people_write_it(tmp_path, encoding, newline):
    path = tmp_path / "topology.conf"
    path.write_text(CONF, encoding, newline=newline)
    assert read_topology(path).tree().shape == (4, 2)


def test_scontrol_output_and_an_uneven_allocation():
    topology = parse_topology(SHOWN, "shown")
    assert str(topology.tree()) == "2-3x2"
    assert topology.tree("n[1-4]").shape == (2, 2)
    assert topology.paths_below_top(["n1.example.org"]) == topology.paths_below_top(["n2"])


def test_spines_over_the_same_switches_are_one():
    leaves = "".join(f"SwitchName=s{n} Nodes=n{n}[0-3]\n" for n in range(3))
    spines = "SwitchName=a Switches=s[0-2]\nSwitchName=b Switches=s[0-2]\n"
    assert parse_topology(leaves + spines, "f").tree().shape == (4, 3)


def test_branches_may_differ_in_depth():
    text = "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=m Switches=a\n"
    assert parse_topology(text + "SwitchName=top Switches=m,b", "f").tree().shape == (2, 1, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no nodes"),
        ("1 2\n", "line 1: expected settings"),
        ("\nSwitchName=a", "line 2: a switch needs"),
        ("BlockName=b Nodes=n1", "BlockName is not a setting"),
        ("SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2", "defined twice"),
        ("SwitchName=a Switches=b", "does not define it"),
        ("SwitchName=a Switches=b\nSwitchName=b Switches=a", "below itself"),
        ("SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2", "no switch that joins"),
    ],
)
def test_wrong_files_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_topology(text, "f").tree()


def test_a_tasks_node_name_may_hold_dots():
    told = {"SLURM_TOPOLOGY_ADDR": "top.s0.n1.lab", "SLURM_TOPOLOGY_ADDR_PATTERN": "switch.switch.node"}
    assert task_switches(told) == ("top", "s0")
    assert task_switches({}) == ()


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("MAX_FILE_BYTES", "SwitchName=s Nodes=a", "past the limit"),
        ("MAX_LEAVES", "SwitchName=s Nodes=a\nSwitchName=t Nodes=b", "line 2: the switches list more than 1"),
        ("MAX_LEVELS", "SwitchName=s Nodes=a\nSwitchName=t Switches=s", "more than 1 levels"),
        (None, "SwitchName=s Nodes=a nodes=b", "line 1: nodes is given twice"),
    ],
)
def test_a_file_past_a_limit_or_with_a_repeated_key_is_refused(tmp_path, monkeypatch, limit, content, cause):
    if limit:
        monkeypatch.setattr(f"scancore.network.slurm.{limit}", 1)
    (tmp_path / "topology.conf").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_topology(tmp_path / "topology.conf")
