"""Programs that start other processes, and what passes through `hookline run`."""

import os
import subprocess

import pytest

import harness
from unharmed import (ALSO_LINKED, FAST, FLAGS, assert_holds_work, assert_unharmed, only_line,
                      outcome)

pytestmark = [pytest.mark.noisy, pytest.mark.runtime]


@pytest.fixture
def program(build):
    return build("awkward/processes.c", *FLAGS)


def test_exec_chain_is_one_process(program):
    assert_unharmed(program, "exec_chain")
    assert_holds_work(function="before_exec")
    assert not assert_holds_work()["other_processes"]


@pytest.mark.parametrize("scenario", ["spawn", "reap_all"])
def test_children_are_the_programs_own(program, scenario):
    assert_unharmed(program, scenario)
    assert_holds_work()


def test_linked_program_finds_no_stray_child(build):
    linked = build("awkward/processes.c", *FLAGS, *ALSO_LINKED)
    recorded = harness.run(linked, "reap_all", env={
        "HOOKLINE": "1", "HOOKLINE_RATE": "2000", "HOOKLINE_OUTPUT": "run", "HOOKLINE_QUIET": "1"})
    assert outcome(recorded) == outcome(harness.run(linked, "reap_all"))
    assert "reaped = 1\n" in recorded.stdout
    assert_holds_work()


def test_forked_workers_are_listed_apart(program):
    assert_unharmed(program, "workers")
    document = assert_holds_work(seconds=0.16)
    assert "worker_work" not in [row["name"] for row in document["functions"]]
    assert len(document["other_processes"]) == 2
    for worker in document["other_processes"]:
        assert_holds_work("run", "--pid", worker["pid"], function="worker_work", seconds=0.07)


def test_daemon_is_not_waited_for_and_is_recorded(program, scratch):
    with harness.started(harness.HOOKLINE, "run", "-o", "run", program, "daemonise",
                         stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 0
        assert process.communicate(timeout=60)[0] == "done\n"
    assert harness.wait_until(lambda: not harness.keepers(scratch))
    assert_holds_work()


def test_input_and_output_pass_through():
    text = "line \udcff\0\n" * 50000
    assert harness.record("cat", input=text).stdout == text


def test_arguments_pass_through():
    words = ["--help", "-o", "", "two words", "--", "\udcff"]
    assert harness.record("--", "printf", "%s|", *words).stdout == "|".join(words) + "|"


@pytest.mark.parametrize("status", [0, 1, 125, 255])
def test_exit_status_passes_through(status):
    assert harness.record("sh", "-c", f"exit {status}", status=status).stdout == ""


def test_reader_sees_the_output_close_while_the_program_runs():
    with harness.started(harness.HOOKLINE, "run", *FAST, "sh", "-c", "exec >&-; read x; exit 4",
                         stdin=subprocess.PIPE) as process:
        assert process.stdout.read() == ""
        process.stdin.close()
        assert process.wait() == 4


@pytest.mark.parametrize("launched", [{}, {"PMI_RANK": "0", "PMI_SIZE": "1"}],
                         ids=["around", "under"])
def test_nobody_reads_standard_error(launched):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as errors:
        result = harness.hookline("run", "echo", "ran", stderr=errors, env=launched)
    assert (result.returncode, result.stdout) == (0, "ran\n")


def test_script_without_an_interpreter_line(scratch):
    (scratch / "job").write_text("echo ran\n")
    (scratch / "job").chmod(0o755)
    assert harness.record("./job").stdout == "ran\n"


def test_script_whose_interpreter_is_missing(scratch):
    (scratch / "job").write_text("#!/bin/sh\r\necho ran\r\n")
    (scratch / "job").chmod(0o755)
    result = harness.hookline("run", "./job")
    assert (result.returncode, result.stdout) == (127, "")
    assert "interpreter" in only_line(result.stderr)
    assert harness.wait_until(lambda: os.listdir() == ["job"])
