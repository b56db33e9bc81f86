"""The bpftrace scripts give a running process's known counts, with Hookline and without."""

import contextlib
import functools
import os
import re
import signal
import subprocess

import pytest

import harness

pytestmark = pytest.mark.runtime

PROBE = harness.BUILD / "bin" / "hookline-probe"
COUNTS = {
    "calls": {"MPI_Barrier": 25, "MPI_Iprobe": 1000, "MPI_Comm_dup": 7, "MPI_Comm_split": 4,
              "MPI_Comm_free": 4},
    "leaks": {"leaky": 7},
    "regions": {"step": 25},
}


@functools.cache
def tracing_refusal():
    if os.readlink("/proc/self/ns/pid") != "pid:[4026531836]":
        return "bpftrace does not see the PIDs of a container"
    result = harness.run("bpftrace", "-e", "BEGIN { exit(); }")
    return result.stderr.strip() if result.returncode else None


def output_of(tracer):
    """bpftrace misses a signal that comes between two of its waits."""
    for _ in range(10):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return tracer.communicate(timeout=4)[0]
        tracer.send_signal(signal.SIGINT)
    pytest.fail("bpftrace does not end")


def trace(topics, *command, **options):
    harness.require("bpftrace")
    if tracing_refusal():
        pytest.skip(f"this machine allows no tracing: {tracing_refusal()}")
    with contextlib.ExitStack() as stack:
        program = stack.enter_context(harness.started(*command, stdin=subprocess.PIPE, **options))
        assert program.stdout.readline() == "ready\n"
        tracers = {topic: stack.enter_context(harness.started(PROBE, topic, program.pid))
                   for topic in topics}
        for tracer in tracers.values():
            assert any("Ctrl-C" in line for line in tracer.stdout), tracer.stderr.read()
        print(file=program.stdin, flush=True)
        assert program.stdout.readline() == "done\n"
        for tracer in tracers.values():
            tracer.send_signal(signal.SIGINT)
        counts = {topic: {name: int(count) for name, count in
                          re.findall(r"@\w+\[(.*)\]: (\d+)", output_of(tracer))}
                  for topic, tracer in tracers.items()}
        program.communicate()
        assert program.returncode == 0
    return counts


def test_usdt_probes_give_the_known_counts(build):
    library = harness.BUILD / "lib" / "libhookline.so"
    if "stapsdt" not in harness.run("readelf", "--notes", library).stdout:
        pytest.skip("Hookline was built without sys/sdt.h")
    program = build("mpi/probed.c", "-DREGIONS", *harness.LINKED, mpi=harness.Mpi("mpich"))
    preload = {"LD_PRELOAD": str(library.with_name("libhookline-preload.so")), "HOOKLINE": "1"}
    assert trace(COUNTS, program, env=preload) == COUNTS


def test_uprobes_give_them_without_hookline(build, mpi):
    counts = trace(["calls", "leaks"], build("mpi/probed.c", mpi=mpi))
    assert counts == {"calls": COUNTS["calls"], "leaks": COUNTS["leaks"]}


@pytest.mark.parametrize("words, cause", [(["calls"], "and then a PID"),
                                          (["calls", "999999999"], "there is no process")])
def test_bad_input_is_named(words, cause):
    result = harness.run(PROBE, *words)
    assert result.returncode == 2 and cause in result.stderr
