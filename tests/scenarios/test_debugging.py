"""Ranks wait for a debugger at their start or their crash, and `hookline debug` attaches one."""

import contextlib
import json
import os
import pathlib
import re
import signal

import pytest

import harness
import jobs
from harness import HOOKLINE, hookline

HELD = re.compile(r"rank (\d+) \(.*\) waits for a debugger.* on host \S+, PID (\d+)\.")
# Reading the debug information of system libraries takes gdb seconds.
BRISK = ("-nx", "-iex", "set debug-file-directory", "-iex", "set debuginfod enabled off")


@contextlib.contextmanager
def holding(count, *command, **options):
    """Gives the job, and the PIDs by rank once that many processes have said that they wait."""
    with harness.started(*command, **options) as job:
        pids = {}
        while len(pids) < count:
            line = job.stderr.readline()
            assert line, "the job ended without waiting"
            if match := HELD.search(line):
                pids[int(match[1])] = int(match[2])
        yield job, pids


def recorded(*words):
    return HOOKLINE, "run", "-q", "-o", "run", *words


def debug(*commands, rank=None):
    harness.require("gdb")
    result = hookline("debug", "run", *(["--rank", rank] if rank is not None else []), "--", *BRISK,
                      "-batch", *(word for command in commands for word in ("-ex", command)))
    assert result.returncode == 0, result.stderr
    return result.stdout


def finish(job):
    output, log = job.communicate(timeout=60)
    assert not HELD.search(log)
    return job.returncode, output


def refusal(*words, **options):
    result = hookline("debug", *words, **options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    return result.stderr


def name_of(pid):
    return pathlib.Path(f"/proc/{pid}/comm").read_text().strip()


def test_gdb_takes_commands_from_its_input_and_lets_a_serial_program_go(build):
    harness.require("gdb")
    script = f"cat /dev/null; env {jobs.rank_program(build)} work exit 3; exit $?"
    with holding(1, *recorded("--wait-for-debugger", "0", "sh", "-c", script)) as (job, pids):
        assert name_of(pids[0]) == "rank"
        session = hookline("debug", "--", *BRISK, input="break culprit\ncontinue\nbt\ndetach\n")
        assert re.search(r"#1 .* main ", session.stdout)
        assert "SIGURG" not in session.stdout
        assert finish(job) == (3, "")


@pytest.mark.parametrize("under", [False, True], ids=["around", "under"])
def test_only_the_named_ranks_wait_until_they_are_let_go(build, mpi, under):
    program = build("mpi/probed.c", mpi=mpi)
    ours = recorded("--wait-for-debugger", "0,2-5")
    command = (*mpi.launch(3), *ours) if under else (*ours, *mpi.launch(3))
    with holding(2, *command, "sh", "-c", f"{program} </dev/null; true") as (job, pids):
        assert {rank: name_of(pid) for rank, pid in pids.items()} == {0: "probed", 2: "probed"}
        if under:
            assert f"process {pids[2]}" in debug("info inferiors", rank=2)
        assert hookline("resume", "run").returncode == 0
        status, output = finish(job)
        assert (status, output.count("done")) == (0, 3)


def test_a_linked_program_reads_the_variable_and_can_be_terminated(build):
    variables = {"HOOKLINE": "1", "HOOKLINE_OUTPUT": "run", "HOOKLINE_WAIT_FOR_DEBUGGER": "all"}
    program = jobs.rank_program(build)
    with holding(1, program, "exit", "0", env=variables) as (job, pids):
        configuration, = json.loads(hookline("debug", "--vscode").stdout)["configurations"]
        assert configuration["program"] == str(program)
        assert configuration["processId"] == str(job.pid)
        job.terminate()
        assert finish(job)[0] == -signal.SIGTERM


def test_a_plain_gdb_lets_a_rank_go_by_continuing(build):
    harness.require("gdb")
    command = recorded("--wait-for-debugger", "0", jobs.rank_program(build), "exit", "4")
    with holding(1, *command) as (job, pids):
        harness.run("gdb", *BRISK, "-batch", "-p", pids[0], "-ex", "continue")
        assert finish(job)[0] == 4


@pytest.mark.runtime
def test_yama_is_told_to_admit_a_debugger_only_when_one_is_expected(build):
    harness.require("strace")
    for value, admitted in (("1", True), ("0", False)):
        result = harness.run("strace", "-e", "prctl", jobs.rank_program(build), "exit", "0",
                             env={"HOOKLINE": "1", "HOOKLINE_DEBUG_ON_CRASH": value})
        assert "PR_SET_PTRACER" in result.stderr
        assert bool(re.search(r"PR_SET_PTRACER(, -1|_ANY)", result.stderr)) == admitted


def test_a_crash_is_shown_at_its_fault_while_the_other_threads_stand_still(build):
    program = build("jobs/crashing_team.c", "-pthread")
    with holding(1, *recorded("--debug-on-crash", program)) as (job, _):
        assert re.search(r"#0 .*culprit .*crashing_team.c:10", debug("bt"))
        assert finish(job) == (-signal.SIGSEGV, "")
    assert jobs.causes(jobs.endings()) == [([0], "segfault")]


def test_sigterm_lets_a_crashed_process_end_as_it_would_have(build):
    program = build("jobs/crashing_team.c", "-pthread")
    with holding(1, *recorded("--debug-on-crash", program)) as (job, pids):
        os.kill(pids[0], signal.SIGTERM)
        assert finish(job) == (-signal.SIGSEGV, "")


def test_a_fortran_runtime_error_is_held_and_an_exit_is_not(build):
    program = build("cases/bounds_check.f90", "-fcheck=bounds")
    with holding(1, *recorded("--debug-on-crash", program)) as (job, _):
        assert "bounds_check.f90" in debug("bt")
        assert finish(job)[0] == 2
    result = hookline("run", "--debug-on-crash", jobs.rank_program(build), "exit", "3")
    assert result.returncode == 3


def test_a_rank_that_cannot_be_debugged_gets_a_line_that_says_why(build):
    program = jobs.rank_program(build)
    waits = {"HOOKLINE_WAIT_FOR_DEBUGGER": "0,2"}
    here = {"SLURMD_NODENAME": "node0"}
    with holding(1, program, "exit", "0", env=jobs.as_rank(0, 4) | waits), \
            holding(1, program, "exit", "0", env=jobs.as_rank(2, 4, "node1") | waits) as (far, _):
        harness.run(program, "exit", "0", env=jobs.as_rank(1, 4) | waits)
        assert "rank 1 has ended" in refusal("--rank", "1", env=here)
        assert "its last is rank 3" in refusal("--rank", "4", env=here)
        assert "one rank's number" in refusal("--rank", "0-1", env=here)
        assert "cannot run gdb" in refusal("--rank", "0", env=here | {"PATH": os.getcwd()})
        assert harness.wait_until(lambda: (
            f"PID {far.pid} on node1; run this there: hookline debug {os.getcwd()}/run --rank 2"
            in refusal("--rank", "2", env=here)))
    jobs.settle()
    assert "run has ended" in refusal("run", "--rank", "0")


def test_a_list_that_is_none_or_names_no_rank_is_pointed_out(build):
    program = jobs.rank_program(build)
    assert "0,4-7" in harness.record("--wait-for-debugger", "3-1", program, status=125).stderr
    result = harness.record("--wait-for-debugger", "1", program, "exit", "0")
    assert "holds no rank of rank: its last is rank 0" in result.stderr


@pytest.mark.runtime
def test_valgrind_reports_a_crash_and_nothing_of_hookline(build):
    harness.require("valgrind")
    result = harness.run("valgrind", "-q", "--read-inline-info=no", jobs.rank_program(build),
                         "segv", env={"HOOKLINE": "1", "HOOKLINE_OUTPUT": "run"})
    assert result.returncode == -signal.SIGSEGV
    assert re.findall(r"== (Invalid \w+|Syscall|Conditional)", result.stderr) == ["Invalid write"]
    assert jobs.causes(jobs.endings()) == [([0], "segfault")]


@pytest.mark.runtime
@pytest.mark.parametrize("tool, switch", [("--leak-check=full", "0"), ("--leak-check=full", "1"),
                                          ("--tool=callgrind", "1")])
def test_a_linked_program_is_clean_under_valgrind(build, tool, switch):
    harness.require("valgrind")
    result = harness.run("valgrind", "-q", "--error-exitcode=9", "--read-inline-info=no", tool,
                         jobs.rank_program(build), "work", "return",
                         env={"HOOKLINE": switch, "HOOKLINE_OUTPUT": "run", "HOOKLINE_QUIET": "1"})
    assert (result.returncode, result.stderr) == (0, "")
    if switch == "1":
        jobs.settle()
        assert harness.named(harness.report("run")["regions"], "solve")["calls"] == 1
