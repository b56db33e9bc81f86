"""Programs that use signals, and signals that are sent to `hookline run`."""

import os
import pathlib
import select
import signal

import pytest

import harness
from unharmed import FLAGS, assert_holds_work, assert_unharmed, shell_prefix

pytestmark = pytest.mark.runtime

LAST = signal.SIGRTMIN + 1


@pytest.fixture
def program(build):
    return build("awkward/signals.c", *FLAGS)


@pytest.mark.parametrize("scenario", [
    "blocked", "wait_for_any", "suspend", "own_urgent", "awaited_urgent", "read_back",
    "restore_by_jump", "handler_works", "small_alternate_stack", "urgent_interrupts",
    "mask_restored_unseen"])
@pytest.mark.each_compiler
def test_program_sees_only_its_own_signals(program, scenario):
    assert_unharmed(program, scenario)
    assert_holds_work()


def test_ignored_and_blocked_signals_are_inherited(program):
    assert_unharmed(program, "read_back", prefix=shell_prefix("trap '' HUP INT CHLD PIPE URG"),
                    preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK,
                                                              [signal.SIGURG, signal.SIGUSR2]))


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["alone", "group"])
@pytest.mark.parametrize("mode", [[], ["in-own-group"]], ids=["plain", "own-group"])
def test_signal_arrives_exactly_once(program, send, mode):
    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGRTMIN,
               signal.SIGRTMIN]
    with harness.started(harness.HOOKLINE, "run", "-q", program, "listen", *mode) as process:
        process.stdout.readline()
        for number in numbers:
            send(process.pid, number)
            assert harness.wait_until(lambda: readable(process.stdout))
            assert int(process.stdout.readline()) == number
        process.send_signal(LAST)
        assert process.stdout.read() == "done\n"
        assert process.wait() == 0


def readable(stream):
    return select.select([stream], [], [], 0)[0]


def test_signal_to_the_parent_reaches_the_real_parent():
    result = harness.run("bash", "-c", 'trap "echo parent got it" USR1; "$@"; echo $?', "bash",
                         harness.HOOKLINE, "run", "-q", "sh", "-c", "kill -USR1 $PPID; sleep 0.2")
    assert result.stdout == "parent got it\n0\n"


def test_killing_hookline_kills_the_program(program):
    with harness.started(harness.HOOKLINE, "run", program, "listen") as process:
        command_line = pathlib.Path(f"/proc/{int(process.stdout.readline())}/cmdline")
        assert b"listen" in command_line.read_bytes()
        process.kill()
        assert process.communicate(timeout=30)[0] == ""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGKILL", "SIGSEGV", "SIGPIPE"])
def test_death_by_signal_passes_through(name):
    number = getattr(signal, name)
    assert harness.record("sh", "-c", f"kill -{number:d} $$", status=-number).stdout == ""
