"""The Open FUSION Toolkit's stack markers: its dump and its Performance Summary."""

import os
import re
import shutil
import signal

import pytest

from answers import calls, succeed
from harness import BUILD, HOOKLINE, LINKED, ROOT, hookline, named, record, report, run, started
from jobs import as_rank, marked_line, settle

EXAMPLE = ROOT / "examples" / "oft_stack.F90"
STACK, PROFILE = ("-DOFT_STACK", *LINKED), ("-DOFT_STACK", "-DOFT_PROFILE", *LINKED)
INNERMOST = ["multigrid::coarse_solve", *["multigrid::v_cycle"] * 3, "multigrid::solve"]
OUTPUT = "sum 10.00\n"
NO_LINES = "shown as file:line"


def example(build, *flags):
    return build(EXAMPLE, *flags, compiler="gfortran")


def cases(build, flags):
    library = build("oft/library.F90", "-shared", "-fPIC", *flags, compiler="gfortran",
                    output="libphysics.so")
    return build("oft/cases.F90", "-fopenmp", f"-I{library.parent}", library, *flags,
                 compiler="gfortran")


def job(build, mpi):
    return build("oft/job.F90", "-fopenmp", *PROFILE, compiler=f"mpif90.{mpi.name}")


def dump(names, rank=0):
    """The toolkit's layout, for names from the innermost."""
    head = f" Dumping stack {len(names):11}\n"
    rows = "".join(f"[{rank:5}]  {len(names) - i:2}  {name:>60}\n" for i, name in enumerate(names))
    return f"{head}\nStacktrace\n#{'-' * 46}\n{rows}\n" if names else head


def stacks(log):
    return [re.findall(r"^\[ +\d+\] +\d+ +(\S+)$", part, re.MULTILINE)
            for part in log.split("Dumping stack")[1:]]


def summary(output):
    """Each routine's calls, as printed, and seconds, read by the toolkit's columns."""
    _, table = output.split("\nPerformance Summary:\n")
    heading, rule, *rows = table.split("\n\n")[0].splitlines()
    assert [word.strip() for word in heading.replace("::", "|").split("|")] == [
        "Rank", "Module/Context", "Function/Region", "NFC", "CFT"]
    assert rule == "#" + "-" * 94
    assert [(int(row[:6]), row[48:50], len(row)) for row in rows] == [
        (i + 1, "::", 116) for i in range(len(rows))]
    seconds = [float(row[104:]) for row in rows]
    assert seconds == sorted(seconds, reverse=True)
    return {row[8:90].strip(): (row[92:102].strip(), float(row[104:])) for row in rows}


def test_without_the_flags_the_markers_vanish(build):
    result = succeed(example(build, f"-I{BUILD}/include"), "print")
    assert (result.stdout, result.stderr, os.listdir()) == (OUTPUT, "", [])


def test_the_stack_on_request_and_at_completion_with_no_files(build):
    program = example(build, *STACK)
    assert "coarse_solve" not in succeed("nm", program).stdout, "it should have been inlined"
    result = succeed(program, "print")
    settle()
    assert (result.stdout, result.stderr, os.listdir()) == (OUTPUT, dump(INNERMOST) + dump([]), [])


@pytest.mark.parametrize("flags", [STACK, PROFILE], ids=["stack", "profile"])
@pytest.mark.parametrize("mishap, status", [("abort", 99), ("fault", -signal.SIGSEGV)])
def test_the_stack_at_a_failure(build, flags, mishap, status):
    result = run(example(build, *flags), mishap)
    settle()
    assert (result.returncode, result.stdout) == (status, "")
    assert dump(INNERMOST) in result.stderr and len(stacks(result.stderr)) == 1
    assert bool(os.listdir()) == (flags == PROFILE)


def test_hookline_run_times_the_markers_of_a_stack_build(build):
    result = record(example(build, *STACK), "print")
    assert result.stdout == OUTPUT and stacks(result.stderr) == [INNERMOST, []]
    assert calls(report("run")) == {name: INNERMOST.count(name) for name in INNERMOST}


def test_file_and_line_without_debug_information_from_a_long_path(build, scratch):
    folder = scratch / ("long" * 40)
    folder.mkdir()
    result = succeed(build(shutil.copy(EXAMPLE, folder), "-g0", *PROFILE, compiler="gfortran"),
                     "print", env={"HOOKLINE_OUTPUT": "run"})
    solve, v_cycle, coarse = (
        f"oft_stack.F90:{number}" for number, line in enumerate(EXAMPLE.read_text().split("\n"), 1)
        if line == "DEBUG_STACK_PUSH")
    assert dump([coarse, v_cycle, v_cycle, v_cycle, solve]) in result.stderr
    assert NO_LINES in result.stderr and "-g" in result.stderr
    assert summary(result.stdout)[f"::{v_cycle}"][0] == "3.00"
    assert "unnamed-sites" in {note["kind"] for note in report("run")["notes"]}


@pytest.mark.parametrize("way, expected", [
    ("library", [["physics::tiny", "driver"]]),
    ("empty", [["physics::tiny"]]),
    ("threads", [["physics::tiny"], ["physics::tiny", "driver"]]),
])
def test_each_thread_has_its_own_balanced_stack(build, way, expected):
    assert succeed(cases(build, STACK), way).stderr == "".join(map(dump, [*expected, []]))


def test_a_deep_stack_says_what_it_leaves_out(build):
    log = succeed(cases(build, STACK), "deep").stderr
    assert stacks(log) == [["cases::descend"] * 64, []]
    assert re.match(r" Dumping stack +121\n", log) and "57 outer calls" in log


def test_routines_that_share_their_code_are_not_mistaken_for_each_other(build):
    first, second, _ = stacks(succeed(cases(build, STACK), "twins").stderr)
    for stack, twin in ((first, "left"), (second, "right")):
        line = marked_line("oft/cases.F90", twin)[0]
        assert stack[0] in (f"cases::{twin}", f"cases.F90:{line}")


def test_recursion_through_two_sites_counts_once(build):
    record(cases(build, STACK), "recursion")
    descend = named(report("run")["regions"], "cases::descend")
    assert descend["calls"] == 4
    assert descend["total_s"] == pytest.approx(descend["self_s"], rel=0.01)


def test_a_requested_summary_keeps_its_place_in_a_file(build, scratch):
    with open("log", "w") as log:
        succeed(cases(build, PROFILE), "early", stdout=log)
    text = (scratch / "log").read_text()
    assert text.startswith("before\n\nPerformance Summary:") and text.endswith("\n\nafter\n")
    assert summary(text)["::driver"][0] == "1.00"


@pytest.mark.parametrize("place", ["inside", "outside"])
def test_each_request_prints_and_the_wait_is_no_ones_time(build, place):
    program = build("oft/summaries.F90", *PROFILE, compiler="gfortran")
    first, second = ({**as_rank(rank, 2), "HOOKLINE": ""} for rank in range(2))
    with started(program, place, "late", env=second):
        output = succeed(program, place, env=first).stdout
    tables = [summary(part) for part in re.split(r"(?=\nPerformance Summary:)", output)[1:]]
    assert [table["::summaries"][0] for table in tables] == ["2.00", "4.00"]
    assert sum(seconds for _, seconds in tables[1].values()) < 0.7


def test_no_summary_without_a_run_folder_is_not_silent(build):
    result = succeed(example(build, *PROFILE), env={"HOOKLINE": "0"})
    assert (result.stdout, os.listdir()) == (OUTPUT, [])
    assert "no Performance Summary" in result.stderr


@pytest.mark.parametrize("form", ["plain", "early", "outside", "inside"])
@pytest.mark.noisy
def test_the_summary_sums_over_threads_and_ranks(build, mpi, scratch, form):
    under = [HOOKLINE, "run", "-o", "run"]
    launch = {"outside": under + mpi.launch(2), "inside": mpi.launch(2) + under}
    result = succeed(*launch.get(form, mpi.launch(2)), job(build, mpi), form)
    table = summary(result.stdout)
    assert {name: row[0] for name, row in table.items()} == {
        "physics::flux": "6.00", "physics::tiny": "2.40K", "::job": "2.00",
        "unknown::unknown": "0.00"}
    planted = [map(float, path.read_text().split()) for path in scratch.glob("planted.*")]
    assert [table["physics::flux"][1], table["::job"][1]] == pytest.approx(
        [sum(seconds) for seconds in zip(*planted)], rel=0.1, abs=0.03)
    assert result.stdout.endswith("done\n") == (form == "early") != result.stdout.startswith("done")
    assert stacks(result.stderr) == [[]] and "WARNING" not in result.stderr
    settle()
    again = summary(hookline("export", "--to", "oft", "-o", "-").stdout)
    assert again["physics::flux"] == table["physics::flux"]


def test_the_stack_of_a_rank_that_aborts(build, mpi):
    result = run(*mpi.launch(2), job(build, mpi), "abort")
    assert result.returncode == 99 and "Performance Summary" not in result.stdout
    assert result.stderr.count(dump(["job"], rank=1)) == 1


def test_the_summary_has_the_top_21(build):
    record(build("measured/regions.c", *LINKED), "given-names", *range(30))
    assert hookline("export", "run", "--to", "oft", "-o", "summary").returncode == 0
    with open("summary") as file:
        assert len(summary(file.read())) == 21
