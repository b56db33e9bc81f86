"""Programs built with -pg get exact counts of calls, and run as they would alone."""

import pathlib
import platform
import re
import signal

import pytest

from answers import succeed
from harness import HOOKLINE, MPIS, named, note_kinds, record, report, report_text, require

X86 = platform.machine() == "x86_64"
FENTRY = pytest.mark.skipif(not X86, reason="only x86-64 has -mfentry")
BUILDS = [pytest.param("gcc", ("-pg",), id="gcc"),
          pytest.param("gcc", ("-p", "-no-pie", "-fno-pie"), id="p-no-pie"),
          pytest.param("gcc", ("-pg", "-mfentry"), id="fentry", marks=FENTRY),
          pytest.param("clang", ("-pg",), id="clang")]


@pytest.fixture
def program(build):
    return build("counted/calls.c", "-pg", "-pthread")


def counts(*words):
    rows = report("run", "--view", "functions", *words)["functions"]
    return {row["name"]: row["calls"] for row in rows if row["calls"] is not None}


def callers(function):
    rows = report("run", "--view", "callers", "--function", function)["callers"]
    return {row["name"]: row["calls"] for row in rows
            if row["relation"] == "caller" and row["calls"] is not None}


def widest_vectors():
    features = pathlib.Path("/proc/cpuinfo").read_text().split()
    return [f"-m{name}" for name in ("avx", "avx512f") if X86 and name in features]


@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_calls_are_counted_by_caller_with_no_timer_or_file(build, compiler, flags):
    result = record(build("counted/calls.c", *flags, "-pthread", compiler=compiler), "serial")
    assert result.stdout == "no timer\n"
    assert not pathlib.Path("gmon.out").exists()
    assert callers("leaf") == {"often": 1000000, "seldom": 1}
    assert "hookline export run --to gmon -o gmon.out" in result.stderr
    assert "No gmon.out was written" in result.stderr


def test_counts_equal_gprofs(program):
    require("gprof")
    succeed(program, "serial")
    flat = succeed("gprof", "-b", "-p", program).stdout
    theirs = {name: int(calls) for calls, name in
              re.findall(r"^(?: +[\d.]+){3} +(\d+)(?: +[\d.]+){2} +(\w+)$", flat, re.MULTILINE)}
    record(program, "serial")
    assert theirs["leaf"] == 1000001
    assert theirs.items() <= counts().items()


def test_a_count_that_misses_inlined_calls_is_marked(program):
    record(program, "serial")
    rows = report("run")["functions"]
    assert [(named(rows, name)["calls"], named(rows, name)["calls_exact"])
            for name in ("sometimes_inlined", "seldom")] == [(1, False), (1, True)]
    assert re.search(r" 1\+ .*sometimes_inlined", report_text("run", "--view", "functions"))


def test_a_function_that_gcc_splits_is_counted_once(build):
    split = build("counted/split.c", "-pg")
    assert "checked.part" in succeed("nm", split).stdout
    record(split)
    assert callers("checked") == {"main": 100}


@pytest.mark.parametrize(("ending", "status"), [("_exit", 0), ("crash", -signal.SIGSEGV)])
def test_two_threads_are_exact_however_the_program_ends(program, ending, status):
    record(program, "threads", ending, status=status)
    assert callers("leaf") == {"often": 2000000, "seldom": 2}
    assert counts("--thread", "1")["leaf"] == 1000001


def test_a_thread_that_libc_starts_is_counted(program):
    record(program, "hidden")
    assert counts()["leaf"] == 1000001


def test_calls_in_signal_handlers_are_counted(program):
    made = int(record(program, "signals").stdout)
    assert counts()["leaf"] == made


def test_a_forked_child_has_its_own_counts(program):
    record(program, "fork")
    other, = report("run")["other_processes"]
    assert {counts()["leaf"], counts("--pid", other["pid"])["leaf"]} == {5, 7}


def test_nothing_is_counted_while_paused(program):
    record(program, "pause")
    assert callers("leaf") == {"often": 11}


def library(build, name):
    return build("counted/library.c", "-pg", "-shared", "-fPIC", f"-DSTEP={name}",
                 output=f"lib{name}.so")


def test_libraries_that_take_each_others_place_are_told_apart(build, program):
    record(program, "load", library(build, "ping"), library(build, "pong"))
    assert callers("ping") == callers("pong") == {"chosen": 6, "prepare": 3}


def test_calls_before_hooklines_start_are_counted(build):
    record(build("counted/calls.c", "-pthread", "-Wl,--no-as-needed", library(build, "ping")), "-")
    assert callers("ping") == {"prepare": 1}
    assert "main" not in counts()


@pytest.mark.runtime
@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
@pytest.mark.each_compiler
def test_arguments_pass_unharmed(build, compiler, flags):
    record(build("counted/arguments.c", *flags, *widest_vectors(), compiler=compiler))
    assert callers("vectors") == {"all_arrive": 3}
    assert compiler == "clang" or callers("nested") == {"all_arrive": 3}


def test_ranks_add_up_and_pieces_of_a_procedure_are_no_calls(build):
    mpi = MPIS[1]
    require(mpi.launcher)
    team = build("counted/team.f90", "-pg", "-fopenmp", "-O0", mpi=mpi)
    succeed(*mpi.launch(2), HOOKLINE, "run", "-o", "run", team)
    assert {"step": 2000, "sweep": 2, "both": 2}.items() <= counts().items()
    assert counts("--rank", "1")["step"] == 1000


def test_calls_that_find_no_room_are_reported(build):
    record("--memory-limit", "1M", build("counted/many_sites.c", "-pg", "-O0", "-g0"))
    document = report("run")
    assert "calls-lost" in note_kinds(document)
    lost, = (int(note["text"].split()[0]) for note in document["notes"]
             if note["kind"] == "calls-lost")
    leaf = named(document["functions"], "leaf")
    assert (leaf["calls"] + lost, leaf["calls_exact"]) == (20000, False)
