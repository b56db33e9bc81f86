"""Named regions count every call, and time it once."""

import pytest

from answers import calls, cpu_along, self_measured, tree_paths
from harness import LINKED, named, note_kinds, record, report, report_text, run, unwrapped

pytestmark = pytest.mark.noisy


@pytest.fixture
def program(build):
    return build("measured/regions.c", *LINKED)


def test_self_and_total_are_wall_time(program):
    truth = self_measured(record(program, "nested"))
    document = report("run")
    assert calls(document) == {"outer": 1, "inner": 1, "brief": 1000}
    outer, inner, brief = (named(document["regions"], name) for name in ("outer", "inner", "brief"))
    assert outer["total_s"] == pytest.approx(truth["outer"], rel=0.05)
    assert inner["total_s"] == pytest.approx(truth["inner"], rel=0.05)
    assert inner["self_s"] == pytest.approx(inner["total_s"], abs=1e-6)
    assert outer["self_s"] + inner["self_s"] + brief["self_s"] == pytest.approx(outer["total_s"],
                                                                                abs=1e-6)


def test_samples_lie_beneath_the_open_regions(program):
    truth = self_measured(record(program, "nested"))
    paths = tree_paths("run")
    assert cpu_along(paths, "[outer]", "[inner]", "in_inner") == pytest.approx(truth["in_inner"],
                                                                               abs=0.03)
    assert cpu_along(paths, "[outer]", "in_outer") == pytest.approx(truth["in_outer"], abs=0.03)
    assert cpu_along(paths, "[inner]", "in_outer") == 0
    shown = report_text("run", "--view", "tree").split()
    assert {"[outer]", "[inner]", "in_outer", "in_inner"} <= set(shown)
    assert "__libc_start_main" not in shown


def test_recursion_is_counted_once(program):
    truth = self_measured(record(program, "recursive"))
    document = report("run")
    assert calls(document) == {"direct": 10, "ping": 5, "pong": 5}
    direct, ping, pong = (named(document["regions"], name) for name in ("direct", "ping", "pong"))
    assert 0.1 <= direct["total_s"] <= 1.01 * truth["direct"]
    assert direct["self_s"] == pytest.approx(direct["total_s"], abs=1e-6)
    assert 0.09 <= pong["total_s"] < ping["total_s"] <= 1.01 * truth["ping"]
    assert ping["self_s"] + pong["self_s"] == pytest.approx(ping["total_s"], abs=1e-6)


def test_counts_are_exact_over_many_threads(program):
    record(program, "threads")
    document = report("run")
    assert calls(document) == {"worker": 200, "item": 200 * 5000}
    assert not note_kinds(document) & {"unbalanced-region", "open-region", "dropped"}


def test_a_reused_buffer_gives_each_name_its_own_region(program):
    record(program, "reused-buffer")
    assert calls(report("run")) == {"name 0": 10, "name 1": 10, "name 2": 10}


def test_cxx_scopes_end_when_an_exception_leaves_them(build):
    record(build("measured/regions.cpp", *LINKED))
    document = report("run")
    assert calls(document) == {"all": 1, "attempt": 100, "step": 100, "recover": 50}
    assert not note_kinds(document) & {"unbalanced-region", "open-region"}
    paths = tree_paths("run")
    assert paths["[all]", "[recover]"]["calls"] == 50
    assert cpu_along(paths, "[attempt]", "[step]", "physics::Solver<double>::step") > 0.15


def test_fortran_names_lose_their_padding(build):
    record(build("measured/regions.f90", *LINKED))
    document = report("run")
    assert calls(document) == {"all": 1, "level 0": 10, "level 1": 10, "level 2": 10, "descend": 7}
    assert not note_kinds(document) & {"unbalanced-region", "open-region"}


def test_unbalanced_regions_are_repaired_and_reported_once(program):
    summary = unwrapped(record(program, "unbalanced").stderr)
    assert summary.count("Unbalanced region") == 1
    assert "still open at the end, and counted up to then: 'left open'" in summary
    document = report("run")
    assert calls(document) == {"step": 100, "forgotten": 100, "left open": 1}
    assert named(document["regions"], "forgotten")["missing_ends"] == 100
    assert tree_paths("run")["[step]", "[forgotten]"]["calls"] == 100
    assert "100 never begun" in unwrapped(report_text("run", "--view", "regions"))


def test_calls_that_find_no_room_are_counted_as_dropped(program):
    result = record("--memory-limit", "256K", program, "many-names")
    document = report("run")
    counts = calls(document)
    assert sum(counts.values()) == 60000
    assert counts.pop("(dropped)") > 0
    assert set(counts.values()) == {2}
    assert document["run"]["recording_bytes"] <= 256 * 1024
    assert "dropped" in note_kinds(document) and "--memory-limit" in result.stderr


@pytest.mark.parametrize("env", [{}, {"HOOKLINE": "0"}], ids=["unset", "0"])
def test_a_linked_program_is_silent_while_recording_is_off(program, scratch, env):
    result = run(program, "unbalanced", env=env)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert not list(scratch.iterdir())


def test_a_linked_program_records_itself_when_asked(program):
    result = run(program, "nested", env={"HOOKLINE": "1"})
    assert result.returncode == 0
    assert result.stderr.count("\n") == 1 and "hookline report hookline-regions-1" in result.stderr
    document = report()
    assert calls(document) == {"outer": 1, "inner": 1, "brief": 1000}
    assert named(document["functions"], "in_inner")["total_s"] == pytest.approx(
        self_measured(result)["in_inner"], abs=0.03)
