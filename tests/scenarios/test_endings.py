"""However one process ends, its status and profile are kept, and the report says why and where."""

import pathlib
import re
import signal

import pytest

import harness
from dying import FLAGS, FORTRAN_FLAGS, HANG_S, Death, as_bare, faults, linked, recorded
from unharmed import ALSO_LINKED, assert_holds_work

CASES = {
    "segv_null.c": (-signal.SIGSEGV, "segfault", "null pointer"),
    "stack_overflow_main.c": (-signal.SIGSEGV, "stack-overflow", "ulimit -s"),
    "stack_overflow_omp.c": (-signal.SIGSEGV, "stack-overflow", "OMP_STACKSIZE", "-fopenmp"),
    "double_free.c": (-signal.SIGABRT, "abort", "double free", "-pthread"),
    "int_div_zero.c": (-signal.SIGFPE, "arithmetic", "integer divide by zero"),
    "fpe_invalid.f90": (-signal.SIGFPE, "arithmetic", "invalid", "-fno-inline",
                        "-ffpe-trap=invalid"),
    "bounds_check.f90": (2, "runtime-error", "Fortran runtime error", "-fno-inline",
                         "-fcheck=bounds"),
    "error_stop.f90": (4, "error-stop", "ERROR STOP", "-fno-inline"),
    "uncaught_exception.cpp": (-signal.SIGABRT, "exception", "std::runtime_error"),
    "raw_exit.c": (3, "exit", "Exit status 3"),
    "sigterm.c": (-signal.SIGTERM, "terminated", "SIGTERM"),
}
SHARED = ("-shared", "-fPIC")
OPENMP_COMPILERS = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize("form", ["pie", slow("fixed"), slow("library"), slow("linked")])
@pytest.mark.parametrize("case", CASES)
def test_ending_case(build, case, form):
    status, cause, phrase, *flags = CASES[case]
    flags += {"pie": ("-fPIE", "-pie"), "fixed": ("-fno-PIE", "-no-pie"), "library": SHARED,
              "linked": ALSO_LINKED}[form]
    command = [build(f"cases/{case}", *flags)]
    if form == "library":
        command.insert(0, build("dying/loader.c", "-ldl", "-Wl,--no-as-needed", command[0]))
    death = (linked if form == "linked" else recorded)(*command, status=status)
    death.assert_cause(cause, phrase)
    death.assert_at("culprit")
    assert "not reached" not in death.output
    module = case.replace(".f90", "_mod::") if case.endswith(".f90") else ""
    assert_holds_work(function=f"{module}busy_work", seconds=0.3)


def test_exception_in_a_privately_loaded_runtime(build):
    death = recorded(build("dying/loader.c", "-ldl"), build("dying/exceptions.cpp", *SHARED), "int",
                     status=-signal.SIGABRT)
    death.assert_cause("exception")
    death.assert_at("culprit")


def test_sigkill_keeps_the_profile(build):
    death = recorded(build("cases/sigkill.c"), status=-signal.SIGKILL)
    death.assert_cause("killed", "SIGKILL")
    assert death.ending["sampled"] and "solve" in death.functions
    assert_holds_work(seconds=0.3)


def test_sigkill_shows_regions_last_sample_and_memory(build):
    death = recorded(faults(build), "killed_in_regions", status=-signal.SIGKILL)
    assert death.ending["regions"] == ["step", "physics"]
    assert death.ending["sampled"] and "killed_in_regions" in death.functions
    assert death.ending["resident_bytes"] >= 64 << 20
    assert re.search(r"killed_in_regions.*step > physics", death.log, re.DOTALL), death.log
    assert re.search(r"\d MB", death.log)


def waiting_threads(pid):
    tasks = pathlib.Path(f"/proc/{pid}/task").glob("*/stat")
    return sum(task.read_text().rpartition(")")[2].split()[0] == "S" for task in tasks)


def test_deadlock_ended_by_sigterm_shows_each_thread(build):
    program = build("cases/mutex_deadlock.c", "-pthread")
    with harness.started(harness.HOOKLINE, "run", "-o", "run", "sh", "-c", 'echo $$; exec "$0"',
                         program) as process:
        pid = int(process.stdout.readline())
        assert harness.wait_until(lambda: waiting_threads(pid) == waiting_threads(pid) == 2, HANG_S)
        process.terminate()
        death = Death(*process.communicate(timeout=HANG_S), harness.report("run"))
    assert process.returncode == -signal.SIGTERM
    death.assert_cause("terminated", "SIGTERM")
    death.assert_at("culprit")
    [other] = death.ending["other_threads"]
    assert [frame["function"] for frame in other["stack"]][1:] == ["culprit", "worker"]
    assert other["stack"][1]["line"] == death.frame("culprit")["line"]
    assert len(re.findall(r"^ +pthread_mutex_lock\b", death.log, re.MULTILINE)) == 2, death.log
    assert_holds_work(seconds=0.3)


def test_inlined_frames_source_line_and_open_regions(build):
    death = recorded(faults(build), "in_regions", status=-signal.SIGSEGV)
    assert death.functions[:2] == ["inlined_store", "null_pointer"]
    assert [frame["inlined"] for frame in death.ending["stack"][:2]] == [True, False]
    death.assert_at("inlined_store")
    death.assert_at("null_pointer")
    assert "*nowhere = 1;" in death.log and "step > physics" in death.log
    assert death.ending["regions"] == ["step", "physics"]


@pytest.mark.parametrize("function, cause, phrase", [
    ("bus_error", "bus-error", "no memory behind it"),
    ("read_only", "segfault", "read-only"),
    ("illegal_instruction", "illegal-instruction", "cannot run this instruction"),
    ("failed_assert", "abort", "sink == 42"),
    ("smashed_canary", "abort", "stack smashing"),
    ("null_function", "segfault", "null"),
    ("wild_pointer", "segfault", "0x123456789000"),
    ("wild_index", "segfault", "nothing is at address"),
    ("corrupted_heap", "abort", "malloc(): corrupted top size"),
    ("interrupted", "terminated", "SIGINT"),
    ("cpu_limit", "terminated", "CPU time limit"),
    ("exits", "exit", "Exit status 5")])
def test_ending_in_c(build, function, cause, phrase):
    death = as_bare(faults(build), function)
    death.assert_cause(cause, phrase)
    death.assert_at(function)
    assert death.functions[-1] == "main"


def test_wild_pointer_on_a_coroutine_is_no_overflow(build):
    death = as_bare(faults(build), "wild_coroutine")
    death.assert_cause("segfault")
    death.assert_at("wild_pointer")


def test_return_from_main_blames_no_line(build):
    death = recorded(faults(build), status=6)
    assert (death.ending["cause"], death.ending["exit_code"]) == ("exit", 6)
    assert death.functions == []


@pytest.mark.parametrize("way, cause, phrase", [
    ("stops", "exit", "Exit status 7"),
    ("missing_file", "runtime-error", "Fortran runtime error"),
    ("bad_number", "runtime-error", "Fortran runtime error"),
    ("failed_allocate", "runtime-error", "Fortran runtime error"),
    ("unallocated", "segfault", "unallocated array")])
def test_ending_in_fortran(build, way, cause, phrase):
    death = as_bare(build("dying/endings.f90", *FORTRAN_FLAGS), way)
    death.assert_cause(cause, phrase)
    death.assert_at(way)


@pytest.mark.parametrize("kind, phrase", [
    ("int", "exception int"), ("plain", "exception model::Plain"),
    ("inherits_twice", "model::Diverged: in cell 7"), ("thread", "model::Diverged: in cell 7"),
    ("noexcept", "model::Diverged: in cell 7"), ("own_terminate", "model::Diverged: in cell 7")])
def test_uncaught_exception(build, kind, phrase):
    death = as_bare(build("dying/exceptions.cpp", *FLAGS), kind)
    death.assert_cause("exception", phrase)
    death.assert_at("culprit")


@pytest.mark.parametrize("way", ["recursion", "mutual", "huge_array", "array_over_data"])
@pytest.mark.parametrize("compiler, place, size, advice", [
    ("gcc", "main", "8 MiB", "ulimit -s"),
    ("gcc", "pthread", "512 KiB", "pthread_attr_setstacksize"),
    ("gcc", "worker", "2 MiB", "OMP_STACKSIZE"),
    ("clang", "worker", "2 MiB", "OMP_STACKSIZE")])
def test_stack_overflow(build, compiler, place, size, advice, way):
    program = build("dying/overflows.c", *FLAGS, "-fopenmp", "-fno-stack-clash-protection",
                    compiler=compiler)
    death = recorded(program, place, way, status=-signal.SIGSEGV, env={"OMP_STACKSIZE": "2M"})
    death.assert_cause("stack-overflow", f"stack of {size}", advice)
    assert death.functions[-1] == ("overflow_thread" if place == "pthread" else "main")
    if "array" in way:
        death.assert_cause("stack-overflow", "too small for 1024 MiB", "large arrays")
        assert death.functions[0] == way
    else:
        folded = {frame["function"] for frame in death.ending["stack"] if frame["repeats"] > 1000}
        assert folded == ({"mutual", "pong"} if way == "mutual" else {way})
        assert len(death.functions) < 12 and "recursive" in death.log


@pytest.mark.parametrize("place, advice", [("main", "ulimit -s"), ("worker", "OMP_STACKSIZE")])
def test_huge_automatic_array_in_fortran(build, place, advice):
    death = as_bare(build("dying/endings.f90", *FORTRAN_FLAGS), place)
    death.assert_cause("stack-overflow", "8 MiB is too small for 1024 MiB", advice)
    assert death.functions[0] == "huge_array"


def test_overflow_of_a_coroutine_does_not_blame_the_threads_stack(build):
    program = build("dying/overflows.c", *FLAGS, "-fopenmp", "-fno-stack-clash-protection",
                    compiler="gcc")
    death = as_bare(program, "coroutine", "recursion")
    death.assert_cause("stack-overflow", "a stack that the program made itself")
    assert "ulimit" not in death.log


def parallel_command(build, compiler, private):
    if not private:
        return [build("dying/parallel.c", "-fopenmp", compiler=compiler)]
    return [build("dying/loader.c", "-ldl"),
            build("dying/parallel.c", "-fopenmp", *SHARED, compiler=compiler)]


@OPENMP_COMPILERS
@pytest.mark.parametrize("private", [False, True], ids=["program", "private-library"])
@pytest.mark.parametrize("starters", [["starter"], ["starter", "nested"]], ids=["plain", "nested"])
def test_workers_stack_continues_into_its_starter(build, compiler, private, starters):
    death = recorded(*parallel_command(build, compiler, private), starters[-1],
                     status=-signal.SIGSEGV)
    death.assert_at("culprit")
    assert [frame["function"] for frame in death.ending["stack"]
            if frame.get("started_parallel_region")] == starters, death.log
    assert death.functions[-1] == "main" and death.ending["thread"] > 0
    assert death.ending["regions"] == ["dynamics"]


@pytest.mark.parametrize("private", [False, True], ids=["program", "private-library"])
def test_every_form_of_parallel_region_computes_the_same(build, private):
    command = parallel_command(build, "gcc", private)
    assert as_bare(*command, "forms").output.endswith("total = 14850\ndone\n")
    wrapped, used = (set(re.findall(r"GOMP_parallel\w*", harness.run("nm", "-D", file).stdout))
                     for file in (harness.BUILD / "lib" / "libhookline-preload.so", command[-1]))
    assert wrapped == used
