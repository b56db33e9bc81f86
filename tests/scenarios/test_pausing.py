"""Measuring a part of a run: pause and resume as calls, options and commands."""

import json
import os
import signal

import pytest

import harness
import ranks
from answers import succeed
from harness import HOOKLINE, LINKED, hookline, named, note_kinds, record, report, report_text
from jobs import as_rank, saved, settle, waiting


@pytest.fixture
def lines(build):
    return build("pausing/lines.c", *LINKED)


def say(process, word):
    print(word, file=process.stdin, flush=True)
    assert process.stdout.readline() == "ready\n"


def order(verb):
    return succeed(HOOKLINE, verb, "run").stdout


def region_calls(*words):
    return {row["name"]: row["calls"] for row in report("run", *words)["regions"]}


@pytest.mark.noisy
def test_what_is_paused_is_in_no_figure(build):
    program = build("pausing/phases.c", "-fopenmp", *LINKED)
    result = record("--start-paused", program, env={"OMP_WAIT_POLICY": "passive"})
    wall_s, cpu_s = map(float, result.stdout.split())
    document = report("run")
    run = document["run"]
    holders = document["memory"].pop("peak")
    assert "hidden" not in json.dumps({**document, "memory": document["memory"]["faults"]})
    assert region_calls() == {"across": 0, "shown": 5, "both": 5}
    assert run["measured_s"] == pytest.approx(wall_s, abs=0.02) and run["wall_s"] > wall_s + 0.4
    assert named(document["regions"], "across")["total_s"] == pytest.approx(wall_s, abs=0.02)
    assert run["user_s"] + run["system_s"] == pytest.approx(cpu_s, abs=0.03)
    assert run["sampled_s"] == pytest.approx(cpu_s, abs=0.07)
    placed = sum(row["count"] for row in document["memory"]["faults"])
    assert 1000 <= placed + document["memory"]["unplaced_faults"] < 2000
    assert [row for row in document["memory"]["leaks"] if row["bytes"] >= 1 << 20] == []
    assert 4e6 < sum(row["bytes"] for row in holders) < 15e6
    assert [row["calls"] for row in document["openmp"]] == [1]
    assert not note_kinds(document) & {"unbalanced-region", "open-region", "low-coverage"}
    assert "the rest was paused" in harness.unwrapped(result.stderr)


def test_a_million_pauses_are_exact_and_take_no_room(build):
    program = build("pausing/steps.f90", *LINKED)
    assert succeed(program).stdout == "done\n" and os.listdir() == []
    record(program)
    assert region_calls() == {"step": 1000000}
    document = report("run")
    assert document["regions"][0]["total_s"] <= document["run"]["measured_s"]
    assert document["run"]["recording_bytes"] < 1 << 20


@pytest.mark.noisy
def test_mpi_calls_bytes_and_waits_are_of_the_measured_part(build, mpi):
    program = build("pausing/exchange.c", *LINKED, mpi=mpi)
    waited_s = float(record("--start-paused", *mpi.launch(2), program).stdout)
    document = report("run")
    assert ranks.calls_and_bytes(document["mpi"]["calls"]) == {
        "MPI_Comm_dup": (2, 0), "MPI_Send": (1, 10), "MPI_Recv": (1, 10)}
    assert ranks.traffic(document) == {(0, 1): (0, 0, 1, 10), (1, 0): (1, 10, 0, 0)}
    assert document["mpi"]["leaks"] == []
    waits = document["waits"]
    assert ranks.total_wait(waits, call="MPI_Recv", rank=0) == pytest.approx(waited_s, rel=0.2)
    assert ranks.total_wait(waits, call="MPI_Recv", rank=1) == 0


def test_a_crash_is_told_though_nothing_was_measured(lines):
    result = record("--start-paused", lines, input="crash\n", status=-signal.SIGSEGV)
    assert "lines.c" in result.stderr
    document = report("run")
    assert document["endings"][0]["cause"] == "segfault"
    assert "crash" in json.dumps(document["endings"])
    assert document["run"]["measured_s"] == 0
    assert document["regions"] == document["functions"] == []
    assert "Nothing was measured" in report_text("run")


def test_commands_reach_the_job_and_what_it_starts_later(lines):
    with waiting(HOOKLINE, "run", "-o", "run", lines) as process:
        assert "was not paused" in order("resume")
        assert "unmeasured" in order("pause")
        assert "paused already" in order("pause")
        for word in ("hidden", "exec", "hidden"):
            say(process, word)
        assert "measured from now on" in order("resume")
        say(process, "shown")
        process.communicate("")
    assert region_calls() == {"start": 1, "shown": 1}
    settle()
    late = hookline("pause", "run")
    assert late.returncode == 2 and "has ended" in late.stderr


def test_start_after_resumes_by_itself(lines):
    with waiting(HOOKLINE, "run", "-o", "run", "--start-after", "0.5s", "--checkpoint", "0.1s",
                 lines) as process:
        assert saved() and harness.wait_until(lambda: report("run")["run"]["measured_s"] > 0)
        say(process, "shown")
        process.communicate("")
    run = report("run")["run"]
    assert region_calls() == {"shown": 1} and run["wall_s"] - run["measured_s"] >= 0.49


def test_other_nodes_obey_and_a_silent_one_is_named(lines):
    with waiting(lines, env={**as_rank(0, 1, "far"), "HOOKLINE_START_PAUSED": "1"}) as process:
        assert saved()
        keeper, = harness.keepers(os.getcwd())
        os.kill(keeper, signal.SIGSTOP)
        try:
            result = hookline("resume", "run")
        finally:
            os.kill(keeper, signal.SIGCONT)
        assert result.returncode == 2 and "no answer from node far" in result.stderr
        assert harness.wait_until(lambda: report("run")["run"]["measured_s"] > 0)
        say(process, "shown")
        process.communicate("")
    settle()
    assert region_calls() == {"shown": 1}
