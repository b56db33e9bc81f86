"""--counters, through software events anywhere, and through hardware where there is some."""

import csv
import os

import pytest

from answers import self_measured, succeed
from harness import (HOOKLINE, LINKED, hookline, named, note_kinds, record, report, report_text,
                     run)

pytestmark = pytest.mark.runtime

TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


@pytest.fixture
def counted(build):
    return build("faults/counted.c", "-fopenmp", *LINKED)


def require_counters(names):
    result = hookline("run", "-q", "-o", "trial", "--counters", names, "true")
    if "is not available" in result.stderr or "native names are not known" in result.stderr:
        pytest.skip(result.stderr.split(". Available")[0])
    assert result.returncode == 0, result.stderr


def counters(*words):
    return report("run", "--view", "counters", *words)["counters"]


@pytest.mark.noisy
def test_events_go_to_their_function_and_region_on_every_thread(counted):
    require_counters("page-faults")
    result = record("--counters", "page-faults,task-clock", counted, env=TWO_THREADS)
    truth, found = self_measured(result), counters()
    faults = pytest.approx(truth["faults"], rel=0.05)
    assert named(found["functions"], "touch")["self"]["page-faults"] == faults
    assert named(found["functions"], "main")["total"]["page-faults"] == faults
    assert named(found["regions"], "touching")["total"]["page-faults"] == faults
    assert named(found["regions"], "computing")["total"]["task-clock"] == pytest.approx(
        truth["seconds"] * 1e9, rel=0.25)
    assert counters("--thread", "1")["total"]["page-faults"] == pytest.approx(
        truth["faults"] / 2, rel=0.05)
    assert [event["scaled"] for event in found["events"]] == [False, False]
    assert "Counters page-faults" in result.stderr
    assert "touching" in report_text("run", "--view", "counters")
    rows = csv.DictReader(report_text("run", "--view", "counters", "--format", "csv").splitlines())
    assert [int(row["self"]) for row in rows
            if (row["name"], row["counter"]) == ("touch", "page-faults")] == [faults]


@pytest.mark.noisy
def test_counting_in_the_kernel_cuts_no_sleep_short_and_takes_no_descriptor(counted):
    require_counters("context-switches")
    bare = self_measured(succeed(counted, env=TWO_THREADS))
    truth = self_measured(record("--counters", "cs,task-clock", counted, env=TWO_THREADS))
    assert (truth["naps"], truth["descriptor"]) == (bare["naps"], bare["descriptor"])
    assert named(counters()["functions"], "nap")["self"]["context-switches"] == pytest.approx(
        truth["naps"], rel=0.1)


def test_ranks_add_up(counted, mpi):
    require_counters("page-faults")
    result = succeed(*mpi.launch(2), HOOKLINE, "run", "-o", "run", counted,
                     env={"HOOKLINE_COUNTERS": "page-faults"})
    faults = self_measured(result)["faults"]
    assert counters()["total"]["page-faults"] == pytest.approx(2 * faults, rel=0.05)
    assert counters("--rank", "1")["total"]["page-faults"] == pytest.approx(faults, rel=0.05)


def test_a_linked_program_counts_what_it_can_and_says_what_not(counted):
    require_counters("page-faults")
    result = succeed(counted, env={"HOOKLINE": "1", "HOOKLINE_OUTPUT": "run",
                                   "HOOKLINE_COUNTERS": "page-faults,nonsense"})
    assert counters()["total"] == {
        "page-faults": pytest.approx(self_measured(result)["faults"], rel=0.05), "nonsense": None}
    assert "counter-refused" in note_kinds(report("run"))


def test_libpfm_names_are_understood(counted):
    name = "perf::PERF_COUNT_SW_PAGE_FAULTS"
    require_counters(name)
    truth = self_measured(record("--counters", name, counted))
    assert counters()["total"][name] == pytest.approx(truth["faults"], rel=0.05)


def test_an_unknown_counter_is_named_before_the_program_starts():
    require_counters("page-faults")
    result = record("--counters", "page-faults,cylces", "touch", "started", status=125)
    assert "unknown counter 'cylces'" in result.stderr
    assert "task-clock" in result.stderr.split("Available here:")[1]
    assert not os.path.exists("started") and not os.path.exists("run")


def test_a_refused_counter_is_named_before_the_program_starts(build):
    result = run(build("awkward/without_perf.c"), HOOKLINE, "run", "--counters", "ipc", "touch",
                 "started")
    assert result.returncode == 125 and not os.path.exists("started")
    assert "'cycles' of ipc is not available" in result.stderr
    assert "Available here: none" in result.stderr


def test_a_run_without_counters_says_how_to_get_them():
    record("true")
    assert "--counters" in report_text("run", "--view", "counters")


@pytest.mark.noisy
@pytest.mark.parametrize("preset, ratio, most", [("ipc", "ipc", 10), ("flops", "gflop/s", 1000),
                                                 ("cache", "cache-miss-ratio", 1.5)])
def test_hardware_presets_give_their_ratio(counted, preset, ratio, most):
    require_counters(preset)
    record("--counters", preset, counted)
    assert 0 <= counters()["total"][ratio] < most


@pytest.mark.noisy
def test_multiplexed_hardware_counters_are_scaled(counted):
    crowd = "instructions," + ",".join(f"crowd{i}@0@1@0@1@1" for i in range(15))
    require_counters("instructions")
    record("--counters", crowd, counted)
    found = counters()
    assert named(found["events"], "crowd7")["scaled"]
    assert found["total"]["crowd7"] == pytest.approx(found["total"]["instructions"], rel=0.25)
    assert "counters-scaled" in note_kinds(report("run"))
