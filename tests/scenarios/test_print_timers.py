"""hookline_print_timers: the table of timers from inside a program."""

import os
import pathlib
import re

import pytest

from answers import calls, succeed
from harness import (HOOKLINE, LINKED, named, note_kinds, report, report_text, run, started,
                     unwrapped, wait_until)
from jobs import as_rank, settle, waiting

pytestmark = pytest.mark.noisy

ON = {"HOOKLINE": "1", "HOOKLINE_OUTPUT": "run"}
HEADING = "Wall seconds (calls)"
STEP = ("+step", "-step")


@pytest.fixture
def program(build):
    return build("oft/print_timers.c", *LINKED)


def tables(output):
    """Of each flat table, each timer's (seconds, calls): min, mean and max, or the only one."""
    return [{line.split()[0]: [(float(seconds), float(count)) for seconds, count in cells]
             for line in part.split("The same, nested")[0].splitlines()
             if (cells := re.findall(r"(\S+) \(([\d.]+)\)", line))}
            for part in output.split(HEADING)[1:]]


def mean_calls(output):
    return [{name: cells[len(cells) // 2][1] for name, cells in table.items()}
            for table in tables(output)]


def leftovers():
    settle()
    return [*pathlib.Path("run").glob(".summary*"), *pathlib.Path("run").glob("profile.db*")]


def test_it_is_the_reports_table_in_order_with_stdio(program):
    output = succeed(program, "say", "+all", *STEP, "-all", "table", "say", env=ON).stdout
    assert leftovers() == []
    first, table, last = output.split("said\n")
    assert (first, last) == ("", "") and table.startswith("\n" + HEADING)
    final = report_text("run", "--view", "timers")

    def shape(text):
        return unwrapped(re.sub(r"\d[\d.e+-]*", "N", text[text.index(HEADING):]))
    assert shape(table) == shape(final)
    assert tables(table)[0]["all"][0] == pytest.approx(tables(final)[0]["all"][0], rel=0.05)


def test_fortran_output_keeps_its_order_in_a_file(build, scratch):
    with open("log", "w") as log:
        succeed(build("oft/print_timers.f90", *LINKED), env=ON, stdout=log)
    first, table, last = (scratch / "log").read_text().split("said\n")
    assert (first, mean_calls(table), last) == ("", [{"step": 1}], "")


def test_nothing_happens_while_recording_is_off(program):
    result = succeed(program, *STEP, "table", "say")
    assert (result.stdout, result.stderr, os.listdir()) == ("said\n", "", [])


@pytest.mark.parametrize("form", ["linked", "outside", "inside"])
def test_each_table_has_the_ranks_as_they_were_at_their_calls(build, mpi, form):
    under = [HOOKLINE, "run", "-o", "run"]
    launch = {"outside": under + mpi.launch(2), "inside": mpi.launch(2) + under}
    result = succeed(*launch.get(form, mpi.launch(2)),
                     build("oft/print_timers.c", "-DWITH_MPI", *LINKED, mpi=mpi),
                     *STEP, "1:+step", "1:-step", "table", *STEP, "table", "+later", "-later",
                     env=ON if form == "linked" else {})
    assert mean_calls(result.stdout) == [{"step": 1.5}, {"step": 2.5}]
    assert "WARNING" not in result.stdout
    settle()
    final = report("run")
    assert calls(final) == {"step": 5, "later": 2}
    assert not note_kinds(final) & {"unfinished", "not-recorded"}


def test_waiting_for_another_node_is_in_no_figure(program):
    words = "+all", "+all", "table", "table", "-all", "-all"
    with started(program, *words, env=as_rank(0, 2)) as first:
        assert wait_until(lambda: list(pathlib.Path().glob("run/.summary*/*.rec")))
        late = succeed(program, "+all", "nap", "nap", "table", "nap", "table", "-all",
                       env=as_rank(1, 2, "node1"))
        output = first.communicate(timeout=30)[0]
    assert (first.returncode, late.stdout, leftovers()) == (0, "", [])
    (least, _, most), (least_again, _, most_again) = (table["all"] for table in tables(output))
    assert max(least[0], least_again[0]) < 0.3 and most[0] > 0.59
    assert most_again[0] > most[0] + 0.29
    region = named(report("run", "--rank", "0")["regions"], "all")
    assert region["total_s"] < 0.3 and region["self_s"] == pytest.approx(region["total_s"])


def test_a_rank_that_does_not_call_is_named_after_a_while(program):
    patience = {"HOOKLINE_SUMMARY_WAIT": "0.2s"}
    with waiting(program, *STEP, "wait", env={**as_rank(1, 3), **patience}):
        result = run(program, *STEP, "table", "leave", env={**as_rank(0, 3), **patience})
    assert (result.returncode, mean_calls(result.stdout)) == (7, [{"step": 1}])
    assert "No data from ranks 1-2 of 3" in result.stdout


def test_a_rank_that_has_ended_is_not_waited_for(program):
    succeed(program, *STEP, env=as_rank(1, 2, "node1"))
    result = succeed(program, *STEP, "table", env=as_rank(0, 2), timeout=30)
    assert "No data from rank 1 of 2" in result.stdout


def test_killing_rank_0_ends_the_wait(program):
    with started(program, *STEP, "table", env=as_rank(0, 2)):
        assert wait_until(lambda: list(pathlib.Path().glob("run/.summary*/*.rec")))
    assert wait_until(lambda: not leftovers())


def test_an_output_that_no_one_reads_does_not_end_the_program(program):
    reading, writing = os.pipe()
    os.close(reading)
    result = run(program, *STEP, "table", "leave", env=ON, stdout=writing)
    os.close(writing)
    assert result.returncode == 7


def test_a_run_without_a_folder_says_so(program, scratch):
    (scratch / "run").write_text("a file is in the way")
    result = succeed(program, *STEP, "table", env=ON)
    assert result.stdout == "" and "no table of timers" in result.stderr
