"""A verdict needs cells that took turns. The programs print made-up times, which drift between runs."""

import shutil

import pytest

from tests.support.workflow import TABLE, Workspace, announcing, measured

pytestmark = pytest.mark.slow

SECONDS = {"base": 100, "half": 50, "twin": 100}
DAGGER = "\N{DAGGER}"


def configure(workspace, *variants, **settings):
    kernels = {name: announcing(workspace, name, SECONDS[name]) for name in variants}
    workspace.configure(
        kernels=kernels, variants=list(variants), orders=["original"], **{"rounds": 3} | settings
    )


def verdicts(workspace):
    rows = workspace.rows("results/comparisons.csv")
    return {row["variant"]: (float(row["speedup"]), row["verdict"], row["side_by_side"]) for row in rows}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("first"))
    configure(workspace, "base", "half")
    (workspace.path / "drift").write_text("1.4")
    workspace.run(TABLE, "--cores", "1")
    (workspace.path / "drift").unlink()
    return workspace.path


@pytest.fixture
def later(first_run, tmp_path):
    workspace = Workspace(tmp_path)
    shutil.copytree(first_run, workspace.path, dirs_exist_ok=True)
    return workspace


def test_a_new_variant_takes_turns_with_its_baseline_and_the_others_keep_their_verdicts(later):
    configure(later, "base", "half", "twin")
    assert measured(later.run("tables", "--cores", "2")) == {"base", "twin"}
    assert verdicts(later) == {"half": (2, "faster", "yes"), "twin": (1, "undecided", "yes")}
    assert later.run("tables") == set()
    marks = {row["variant"]: row["side_by_side"] for row in later.rows()}
    assert marks == {"base": "yes", "half": "no", "twin": "yes"}
    for table in ("summary", "core_checking"):
        text = (later.path / f"results/tables/{table}.md").read_text()
        assert f"70.0{DAGGER}" in text and "**" not in text

    announcing(later, "twin", 200)
    assert measured(later.run(TABLE)) == {"base", "twin"}
    assert verdicts(later) == {"half": (2, "faster", "yes"), "twin": (0.5, "slower", "yes")}
    assert measured(later.run("-n", "--config", "together=all")) == {"base", "half", "twin"}


def test_an_edited_baseline_takes_turns_with_every_variant(later):
    announcing(later, "base", 25)
    assert measured(later.run(TABLE)) == {"base", "half"}
    assert verdicts(later) == {"half": (0.5, "slower", "yes")}


def test_times_from_different_runs_win_nothing_until_they_have_taken_turns(later):
    configure(later, "base", "half", "twin", together="none")
    assert measured(later.run("--cores", "1")) == {"twin"}
    assert verdicts(later)["twin"] == (1.4, "undecided", "no")
    assert "different runs" in (later.path / "results/findings.txt").read_text()
    assert "1.40$\\times$$\\dagger$" in (later.path / "results/tables/comparisons.tex").read_text()
    assert measured(later.run("-n", "--config", "together=baseline")) == {"base", "twin"}


def test_a_round_that_was_cut_short_is_taken_again_whole_and_earlier_ones_are_kept(later):
    configure(later, "base", "half", rounds=5)
    (third,) = later.files("rounds/*/*/half.*/3.round")
    later.run(str(third.with_name("4.round").relative_to(later.path)), "--cores", "1")
    assert sum(path.endswith(".round") for path in later.run(TABLE, "-n", "--cores", "2")) == 10
    made = later.run(TABLE, "--cores", "1")
    assert sorted(path[-7] for path in made if path.endswith(".round")) == ["4", "4", "5", "5"]
    assert verdicts(later) == {"half": (2, "faster", "yes")}
