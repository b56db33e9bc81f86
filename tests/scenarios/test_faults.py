"""Page faults are charged to the user's line, and churn gets a remedy that works."""

import pathlib
import shutil

import pytest

from answers import self_measured, succeed
from harness import HOOKLINE, PROGRAMS, note_kinds, record, report, report_text, run
from unharmed import shell_prefix

pytestmark = [pytest.mark.noisy, pytest.mark.runtime]

SOURCE = "faults/churn.c"
TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


def findings(document):
    return [finding for finding in document["findings"] if finding["kind"] == "page-faults"]


def faulting_line():
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    return 1 + next(index for index, line in enumerate(lines) if "the faulting line" in line)


def assert_radiate_is_charged(document, count):
    row = document["memory"]["faults"][0]
    assert (row["function"], pathlib.Path(row["file"]).name) == ("radiate", "churn.c")
    assert row["line"] == faulting_line() and row["system_s"] > 0
    rows = document["memory"]["faults"]
    assert sum(row["count"] for row in rows if row["function"] == "radiate") > 0.8 * count
    placed = sum(row["count"] for row in rows)
    assert placed + document["memory"]["unplaced_faults"] == pytest.approx(count, rel=0.1)


@pytest.mark.parametrize("blocks, flags", [
    pytest.param("100 100 50", (), id="below-threshold"),
    pytest.param("2000 5 50", (), id="above-threshold"),
    pytest.param("34000 1 15", (), id="above-ceiling"),
    pytest.param("34000 2 8", ("-fopenmp",), id="threads-several-heaps"),
    pytest.param("70000 1 8", ("-fopenmp",), id="threads-above-heap")])
def test_churn_is_found_and_the_pasted_remedy_ends_it(build, blocks, flags):
    command = [build(SOURCE, *flags), "malloc", *blocks.split()]
    result = record(*command, env=TWO_THREADS)
    before = self_measured(result)["faults"]
    document = report("run")
    assert_radiate_is_charged(document, before)
    [finding] = findings(document)
    assert finding["text"].startswith("radiate (churn.c:")
    assert 0 < finding["cost_s"] < 1.2 * document["run"]["system_s"] + 0.05
    [remedy] = [line for line in result.stderr.splitlines() if line.startswith("  export ")]
    after = self_measured(succeed("sh", "-c", f'{remedy}; "$@"', "sh", *command, env=TWO_THREADS))
    assert after["faults"] < before / 4


def test_fortran_work_arrays_are_found(build):
    record(build("faults/churn.f90"))
    document = report("run")
    assert document["memory"]["faults"][0]["function"] == "radiation::fluxes"
    [finding] = findings(document)
    assert "radiation::fluxes" in finding["text"] and "export MALLOC_" in finding["text"]
    assert "radiation::fluxes (churn.f90:" in report_text("run", "--view", "memory")


def test_automatic_arrays_are_told_to_use_the_stack_which_helps(build):
    def record_faults(*flags):
        shutil.rmtree("run", ignore_errors=True)
        succeed(*shell_prefix("ulimit -Ss 100000"), HOOKLINE, "run", "-o", "run",
                build("faults/automatic.f90", *flags))
        return findings(report("run"))

    [finding] = record_faults()
    assert "-fstack-arrays" in finding["text"] and "ulimit -s" in finding["text"]
    assert record_faults("-fstack-arrays") == []


def test_faults_are_placed_where_perf_events_are_refused(build):
    result = run(build("awkward/without_perf.c"), HOOKLINE, "run", "-o", "run", build(SOURCE),
                 "malloc", "40000", "1", "20")
    document = report("run")
    assert "perf-refused" in note_kinds(document)
    assert_radiate_is_charged(document, self_measured(result)["faults"])
    assert len(findings(document)) == 1


def test_glibcs_settings_are_not_offered_for_the_programs_own_mappings(build):
    record(build(SOURCE), "mmap", "40000", "1", "25")
    [finding] = findings(report("run"))
    assert "reuse" in finding["text"] and "export" not in finding["text"]


@pytest.mark.parametrize("rounds", ["1", "2"])
def test_touching_a_large_array_once_or_twice_is_no_finding(build, rounds):
    result = record(build(SOURCE), "malloc", "200000", "1", rounds)
    document = report("run")
    assert_radiate_is_charged(document, self_measured(result)["faults"])
    assert findings(document) == []
