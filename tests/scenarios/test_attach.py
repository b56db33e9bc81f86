"""hookline attach and hookline stacks, on processes that were started without Hookline."""

import contextlib
import json
import os
import pathlib
import shutil
import signal
import subprocess

import pytest

import harness
from unharmed import install, only_line, ordinary_user

STATIC = ("-static", "-DSTATIC")


def target(build, *flags):
    return build("attach/target.c", "-pthread", *flags)


@pytest.fixture(params=["perf", "ptrace"])
def hookline(request, build):
    """The command, as it runs where perf events are allowed, and where they are refused."""
    if request.param == "perf":
        return [harness.HOOKLINE]
    if os.uname().machine != "x86_64":
        pytest.skip("only x86-64 is sampled by ptrace")
    return [build("attach/refusing.c"), "perf", "--", harness.HOOKLINE]


@contextlib.contextmanager
def running(*command, **options):
    """Gives the process, which must afterwards find itself undisturbed."""
    with harness.started(*command, stdin=subprocess.PIPE, **options) as process:
        assert process.stdout.readline() == "ready\n"
        yield process
        assert (process.communicate(timeout=20)[0], process.returncode) == ("ok\n", 0)


def attach(command, process, length="0.2s", **options):
    result = harness.run(*command, "attach", process.pid, "--for", length, "--rate", "2000",
                         "-o", "run", **options)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return harness.unwrapped(result.stderr)


@contextlib.contextmanager
def attached(command, process):
    """Gives the command, once it has saved a checkpoint."""
    with harness.started(*command, "attach", process.pid, "--for", "1h", "--rate", "2000",
                         "--checkpoint", "0.1s", "-o", "run") as sampler:
        assert harness.wait_until(lambda: list(pathlib.Path().glob("run/*.rec")))
        yield sampler


def stacks(command, pid):
    result = harness.run(*command, "stacks", pid, "--format", "json")
    assert result.returncode == 0, result.stderr
    return [[frame["function"] for frame in thread["stack"]]
            for thread in json.loads(result.stdout)["threads"]]


def states(pid):
    return {path.read_text().rpartition(") ")[2][0]
            for path in pathlib.Path(f"/proc/{pid}/task").glob("*/stat")}


def assert_holds(*functions, run="run"):
    document = harness.report(run)
    assert document["run"]["complete_stacks"] > 0.9
    for function in functions:
        assert harness.named(document["functions"], function)["total_s"] > 0
    return document


@pytest.mark.noisy
def test_running_and_blocked_threads_of_a_static_program(build, hookline):
    with running(target(build, *STATIC)) as process:
        summary = attach(hookline, process)
        waiting, working = stacks(hookline, process.pid)
    assert "target: left running" in summary and "Not measured: MPI counts" in summary
    assert waiting[:3] == ["epoll_wait", "await_input", "main"] and "solve" in working
    document = assert_holds("busy_work", "solve")
    cpu_s = document["run"]["user_s"] + document["run"]["system_s"]
    assert document["run"]["sampled_s"] == pytest.approx(cpu_s, abs=0.04)
    assert "left running" in document["endings"][0]["text"] and not document["findings"]
    assert "await_input" in harness.report_text("run", "--view", "tree")


@pytest.mark.noisy
def test_stripped_static_pie(build):
    with running(target(build, "-static-pie", "-DSTATIC", "-s")) as process:
        attach([harness.HOOKLINE], process, "0.1s")
    assert_holds()


@pytest.mark.noisy
def test_libraries_that_replace_each_other(build):
    plugins = [word for name in ("first", "second") for word in
               (build("attach/target.c", "-shared", "-fPIC", f"-DPLUGIN={name}"), name)]
    with running(target(build), "load", *plugins) as process:
        attach([harness.HOOKLINE], process, "0.4s")
    assert_holds("first", "second")


@pytest.mark.noisy
@pytest.mark.parametrize("mode, function", [("churn", "brief_work"), ("leave", "solve")])
def test_threads_that_end(build, mode, function):
    with running(target(build), mode) as process:
        attach([harness.HOOKLINE], process)
    assert_holds(function)


@pytest.mark.noisy
@pytest.mark.parametrize("mode", ["nap", "transfer"])
def test_calls_are_undisturbed(build, hookline, mode):
    with running(target(build), mode) as process:
        assert "left running" in attach(hookline, process)


@pytest.mark.noisy
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_interruption(build, hookline, number):
    with running(target(build), "signal") as process, attached(hookline, process) as sampler:
        sampler.send_signal(number)
        summary = sampler.communicate()[1]
        assert not states(process.pid) & {"t", "T"}
    if number == signal.SIGINT:
        assert sampler.returncode == 0 and "left running" in summary
    else:
        assert "unfinished" in harness.note_kinds(harness.report("run"))


def test_stopped_process_stays_stopped(build, hookline):
    with harness.started(target(build), stdin=subprocess.PIPE) as process:
        with attached(hookline, process) as sampler:
            process.send_signal(signal.SIGSTOP)
            assert harness.wait_until(lambda: states(process.pid) == {"T"})
            sampler.terminate()
            assert sampler.wait() == 0
        assert "solve" in stacks(hookline, process.pid)[1]
        assert states(process.pid) == {"T"}


@pytest.mark.noisy
def test_exec_and_exit(build):
    with harness.started("sh", "-c", 'read line; exec "$0"', target(build, *STATIC),
                         stdin=subprocess.PIPE) as process:
        with attached([harness.HOOKLINE], process) as sampler:
            print(file=process.stdin, flush=True)
            assert harness.wait_until(lambda: "busy_work" in harness.report_text("run"))
            process.stdin.close()
            assert "target: exit 0" in sampler.communicate()[1]


def test_views_say_what_was_not_measured(build):
    with running(target(build)) as process:
        attach([harness.HOOKLINE], process, "0.1s")
    for view in ("regions", "timers", "mpi", "waits", "openmp", "memory", "io", "counters"):
        assert "not measured from outside" in harness.report_text("run", "--view", view)


@pytest.mark.noisy
def test_ordinary_user(build):
    with ordinary_user() as (folder, as_user):
        command, program = install(folder), shutil.copy(target(build), folder)
        with running(program, **as_user) as process:
            attach([command], process, "0.1s", **as_user)
        assert_holds("busy_work", run=folder / "run")
        with running(program, "secret", **as_user) as process:
            assert "not dumpable" in refusal(command, "stacks", process.pid, **as_user)
        if "user" in as_user:
            with running(program) as process:
                assert "another user" in refusal(command, "attach", process.pid, **as_user)


def refusal(*command, **options):
    result = harness.run(*command, **options)
    assert (result.returncode, result.stdout) == (2, "")
    assert not list(pathlib.Path().glob("hookline-*"))
    return only_line(result.stderr)


@pytest.mark.unsanitized
@pytest.mark.parametrize("calls, setting", [(["perf", "ptrace"], "kernel.perf_event_paranoid"),
                                            (["process_vm_readv"], "kernel.yama.ptrace_scope")])
def test_forbidden(build, calls, setting):
    with running(target(build)) as process:
        assert setting in refusal(build("attach/refusing.c"), *calls, "--", harness.HOOKLINE,
                                  "attach", process.pid)


@pytest.mark.parametrize("command", ["attach", "stacks"])
def test_process_that_has_ended(command):
    with harness.started("true") as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert "zombie" in refusal(harness.HOOKLINE, command, process.pid)
    assert "no process" in refusal(harness.HOOKLINE, command, process.pid)


@pytest.mark.parametrize("words, cause", [
    ("", "missing"), ("solver", "not a process ID"), ("PID PID", "one process"),
    ("PID --for soon", "--for takes"), ("PID --rate 0", "--rate takes")])
def test_bad_words(words, cause):
    words = words.replace("PID", str(os.getpid())).split()
    assert cause in refusal(harness.HOOKLINE, "attach", *words)
