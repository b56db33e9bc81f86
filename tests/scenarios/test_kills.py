"""SIGKILL comes to a rank, to its keeper or to both: the run opens, and loses little."""

import concurrent.futures
import contextlib
import os
import random
import re
import signal
import time

import pytest

import harness
from answers import calls, succeed
from harness import HOOKLINE, named, note_kinds, report, report_text, started
from jobs import (as_rank, causes, endings, functions, marked_line, rank_program, saved, settle,
                  told, waiting)

pytestmark = pytest.mark.runtime

CHECKPOINT_S = 0.1
# A busy machine delays the keeper, as it does everything else.
LATENESS_S = 0.4


@pytest.fixture
def program(build):
    return rank_program(build)


def signal_keepers(folder, number):
    keepers = harness.keepers(folder)
    for keeper in keepers:
        with contextlib.suppress(ProcessLookupError):
            os.kill(keeper, number)
    return keepers


def test_a_killed_rank_leaves_its_regions_stack_and_memory(program):
    with waiting(program, "work", "wait", "return", env=as_rank(0, 1)) as process:
        assert saved()
        process.kill()
        log = process.stderr.read()
    (ending,) = endings()
    assert (ending["cause"], ending["signal"], ending["regions"]) == ("killed", 9, ["solve"])
    assert ending["sampled"] and "main" in functions(ending) and ending["resident_bytes"] > 0
    assert all(part in log for part in ("SIGKILL", "last sampled", "regions: solve", "resident"))
    assert named(report("run")["functions"], "busy_work")["total_s"] > 0.03


def test_deaths_keep_their_order_and_their_log_while_the_keeper_is_held_up(program, scratch):
    with contextlib.ExitStack() as stack:
        ranks = [stack.enter_context(waiting(program, "wait", "return", env=as_rank(rank, 3)))
                 for rank in range(3)]
        assert saved() and signal_keepers(scratch, signal.SIGSTOP)
        for rank in (1, 2, 0):
            ranks[rank].kill()
            os.waitid(os.P_PID, ranks[rank].pid, os.WEXITED | os.WNOWAIT)
        signal_keepers(scratch, signal.SIGCONT)
        assert [len(told(rank.stderr.read())) for rank in ranks] == [0, 1, 0]
    first = endings()[0]
    assert (first["ranks"], first["order_uncertain"]) == ([1], True)
    assert "the order is uncertain" in harness.unwrapped(report_text("run"))


def test_nothing_is_known_of_a_rank_that_died_with_its_keeper(program, scratch):
    with waiting(program, "work", "wait", "return", env=as_rank(0, 1)) as process:
        assert saved() and signal_keepers(scratch, signal.SIGKILL)
        process.kill()
    (ending,) = endings()
    assert (ending["cause"], ending["signal"], ending["exit_code"]) == ("unknown", None, None)
    assert "unfinished" in note_kinds(report("run"))


def test_without_a_keeper_the_log_gets_regions_and_offsets(program, scratch):
    with waiting(program, "work", "wait", "segv", env=as_rank(0, 1)) as process:
        assert saved() and signal_keepers(scratch, signal.SIGKILL)
        settle()
        log = process.communicate(timeout=30)[1]
    assert process.returncode == -signal.SIGSEGV and "Open regions: solve" in log
    offset = re.search(rf"{re.escape(str(program))}\+(0x\w+)", log)[1]
    line = marked_line("jobs/rank.c", "segv")[0]
    assert f"rank.c:{line}" in succeed("addr2line", "-e", program, offset).stdout
    (ending,) = endings()
    assert (ending["cause"], ending["function"], ending["line"]) == ("segfault", "culprit", line)
    assert named(report("run")["functions"], "busy_work")["total_s"] > 0.03


def test_a_stopped_keeper_does_not_hold_up_a_crash(program, scratch):
    with waiting(program, "work", "wait", "segv", env=as_rank(0, 1)) as process:
        assert saved() and signal_keepers(scratch, signal.SIGSTOP)
        log = process.communicate(timeout=30)[1]
    assert process.returncode == -signal.SIGSEGV
    assert len(told(log)) == 1 and marked_line("jobs/rank.c", "segv")[1] in log
    assert causes(endings()) == [([0], "segfault")]


def kill_at(program, folder, target, moment):
    """Gives the times at which the program completed its steps, and the time of the kill."""
    folder.mkdir()
    with started(HOOKLINE, "run", "-q", "-o", "run", "--checkpoint", CHECKPOINT_S, program, "steps",
                 cwd=folder, env={"PMI_RANK": "0", "PMI_SIZE": "1"}) as process:
        time.sleep(moment)
        killed_at = time.monotonic()
        if target != "rank":
            signal_keepers(folder, signal.SIGKILL)
        if target == "keeper":
            first_line = process.stdout.readline()
            assert first_line, "the program must outlive its keeper"
        process.send_signal(signal.SIGTERM if target == "keeper" else signal.SIGKILL)
        lines = ((first_line if target == "keeper" else "") + process.stdout.read()).splitlines()
        log = process.stderr.read()
        assert process.wait(30) == -(signal.SIGTERM if target == "keeper" else signal.SIGKILL)
    settle(folder)
    return [float(line.split()[1]) for line in lines], killed_at, log


def check_kill(program, folder, target, moment):
    steps, killed_at, log = kill_at(program, folder, target, moment)
    if "runs unrecorded" in log or not (steps or list(folder.glob("run/*"))):
        return 0
    document = report(folder / "run")
    assert "damaged-record" not in note_kinds(document)
    safe = [at for at in steps if target != "both" or at < killed_at - CHECKPOINT_S - LATENESS_S]
    assert len(safe) <= calls(document).get("step", 0) <= len(steps) + 1, folder
    assert len(document["endings"]) == document["run"]["ranks"]
    return len(safe)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["rank", "keeper", "both"])
def test_kills_at_random_moments(program, scratch, target):
    chance = random.Random(target)
    # Cubed, so that many fall into the start, where most happens.
    moments = [chance.random() ** 3 * 0.9 for _ in range(67)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        kept = list(pool.map(
            lambda trial: check_kill(program, scratch / str(trial), target, moments[trial]),
            range(len(moments))))
    assert any(kept)
