"""A report estimates what its recording cost, and charges that to the right part."""

import contextlib
import re
import sqlite3

import pytest

from harness import LINKED, Mpi, record, report, report_text, require

COUNTED = ("regions_s", "mpi_s", "openmp_s", "io_s", "counted_calls_s")


def estimate(*words):
    return report("run", "--view", "regions", *words)["run"]["overhead"]


def change_profile(statement):
    with contextlib.closing(sqlite3.connect("run/profile.db")) as database, database:
        database.execute(statement)


@pytest.fixture
def costly(build):
    return build("measured/costly.c", "-fopenmp", "-fno-builtin", *LINKED)


@pytest.mark.parametrize("what", ["regions", "heap", "io", "openmp"])
def test_each_kind_of_work_is_charged_to_its_part(costly, what):
    record("--quiet", costly, what, 100_000)
    found = report("run")["run"]
    overhead, parts = found["overhead"], found["overhead"]["parts"]
    assert overhead["estimated"] and parts["start_s"] > 0
    assert overhead["total_s"] == pytest.approx(sum(parts.values()), abs=1e-5)
    share = min(1, overhead["total_s"] / found["wall_s"])
    assert overhead["share"] == pytest.approx(share, abs=1e-3)
    assert parts[f"{what}_s"] > 100_000 * 2e-9
    assert all(parts[key] < 1e-4 for key in COUNTED if key != f"{what}_s")


def test_counted_calls_are_charged(build):
    record("--quiet", build("measured/costly.c", "-fopenmp", "-pg", *LINKED), "openmp", 100_000)
    assert estimate()["parts"]["counted_calls_s"] >= 100_000 * 4e-9


def test_polls_of_a_waiting_rank_are_free(build):
    mpi = Mpi("openmpi")
    require(mpi.launcher)
    program = build("mpi/idle_polls.c", mpi=mpi)
    record("--quiet", *mpi.launch(1), program, "idle", ":", "-np", 1, program, "busy")
    idle, busy = (estimate("--rank", rank) for rank in (0, 1))
    assert busy["parts"]["mpi_s"] > 400_000 * 50e-9 and busy["parts"]["samples_s"] > 0
    assert idle["parts"]["mpi_s"] < busy["parts"]["mpi_s"] / 4
    assert estimate()["total_s"] == max(idle["total_s"], busy["total_s"])


def test_the_summary_names_a_remedy_only_when_it_matters(costly):
    record("--quiet", "--heap", "off", costly, "heap", 1000)
    assert estimate()["parts"]["heap_s"] == 0
    assert re.search(r"^Overhead an estimated [\d.]+% of the run", report_text("run"), re.M)
    change_profile("UPDATE processes SET wall_ns = 10000000000")
    for heap_ns, percent, remedy in ((10**8, 1.0, ""), (2 * 10**9, 20, "; --heap off saves that")):
        change_profile(f"UPDATE overhead SET heap_ns = {heap_ns}, start_ns = 0, samples_ns = 0")
        assert (f"Overhead an estimated {percent}% of the run, most for the heap{remedy}\n"
                in report_text("run"))


def test_a_profile_without_the_figures_has_no_estimate(costly):
    record(costly, "heap", 1)
    change_profile("DROP TABLE overhead")
    assert estimate() is None and "Overhead" not in report_text("run")
