"""The AArch64 runtime under qemu-user, with this machine's keeper and reports.

docs/platforms.md lists what emulation cannot show."""

import functools
import os
import pathlib
import signal

import pytest

from answers import calls, cpu_along, tree_paths
from dying import FLAGS, Death
from harness import ROOT, hookline, named, report, require

CROSS = pathlib.Path(os.environ.get("HOOKLINE_AARCH64_BUILD", "")).resolve()
LIBC = "/usr/aarch64-linux-gnu/lib"
# With qemu's -L instead, the run would name libraries by paths that only the emulator has.
OWN_LIBC = (f"-Wl,--dynamic-linker={LIBC}/ld-linux-aarch64.so.1",)
LINKED = (f"-I{ROOT}/include", f"-L{CROSS}/lib", "-lhookline")

pytestmark = [pytest.mark.runtime,
              pytest.mark.skipif("HOOKLINE_AARCH64_BUILD" not in os.environ,
                                 reason="HOOKLINE_AARCH64_BUILD names no cross-compiled build")]


@pytest.fixture(scope="module")
def cross(build):
    require("qemu-aarch64")
    return functools.partial(build, compiler="aarch64-linux-gnu-gcc")


def emulate(*command, options=(), **how):
    """`env` starts the keeper, and then the emulator without this machine's runtime."""
    return hookline("run", "-o", "run", *options, "env", "-u", "LD_PRELOAD", "qemu-aarch64",
                    "-E", f"LD_LIBRARY_PATH={LIBC}:{CROSS}/lib",
                    "-E", "LD_PRELOAD=libhookline-preload.so:libhookline.so", *command, **how)


@pytest.fixture(scope="module")
def everything(cross, tmp_path_factory):
    """The lines that the program printed, and its run. Return addresses are signed."""
    mpi = cross("emulated/one_rank_mpi.c", "-shared", "-fPIC", output="libmpi.so")
    program = cross("emulated/everything.c", "-pg", "-mbranch-protection=standard",
                    "-fno-optimize-sibling-calls", mpi, *OWN_LIBC, *LINKED)
    folder = tmp_path_factory.mktemp("everything")
    result = emulate(program, options=("--heap", "exact"), cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines(), folder / "run"


def test_regions(everything):
    document = report(everything[1])
    assert calls(document) == {"outer": 1, "brief": 1000, "worker": 1}
    assert 0.2 <= named(document["regions"], "outer")["total_s"] <= document["run"]["wall_s"]


@pytest.mark.noisy
def test_samples_have_whole_stacks_on_each_thread(everything):
    paths = tree_paths(everything[1])
    assert cpu_along(paths, "[outer]", "main", "on_main", "spin") == pytest.approx(0.2, rel=0.3)
    assert cpu_along(paths, "[worker]", "work", "on_worker", "spin") == pytest.approx(0.1, rel=0.4)


def test_heap(everything):
    memory = report(everything[1], "--view", "memory")["memory"]
    assert (memory["peak"][0]["function"], memory["peak"][0]["bytes"]) == ("hold", 8000000)
    assert [(row["function"], row["bytes"]) for row in memory["leaks"]] == [("leak", 2000000)]


def test_io(everything):
    sites = report(everything[1], "--view", "io")["io"]["sites"]
    sites = [site for site in sites if site["path"].endswith("/saved")]
    assert {site["function"] for site in sites} == {"save"}
    assert sum(site["written_bytes"] for site in sites) == 20000


def test_counted_calls(everything):
    rows = report(everything[1], "--view", "callers", "--function", "leaf")["callers"]
    assert [(row["name"], row["calls"]) for row in rows if row["relation"] == "caller"] == [
        ("main", 1000)]


def test_an_mpi_call_keeps_its_thirteen_words_and_is_counted(everything):
    assert everything[0][:4] == 2 * [
        "origin 2 4c00080b result 5 4c000405 0 80000000000 9 4c00080b 11 12 13", "request 14"]
    site = named(report(everything[1], "--view", "mpi")["mpi"]["sites"], "MPI_Rget_accumulate")
    assert (site["function"], site["calls"], site["bytes"]) == ("exchange", 2, 32)


def test_mcount_keeps_every_argument(cross):
    result = emulate(cross("counted/arguments.c", "-pg", *OWN_LIBC))
    assert result.returncode == 0, result.stderr
    assert named(report("run", "--view", "functions")["functions"], "vectors")["calls"] >= 3


def death_of(*command):
    result = emulate(*command)
    return result.returncode, Death(result.stdout, result.stderr, report("run"))


def test_a_fault_is_placed(cross):
    """The status is the emulator's, which takes a signal that is sent again for its own fault."""
    _, death = death_of(cross("dying/faults.c", *FLAGS, *OWN_LIBC), "in_regions")
    death.assert_cause("segfault", "null pointer")
    death.assert_at("inlined_store")
    assert death.ending["regions"] == ["step", "physics"]


def test_an_abort_keeps_its_status(cross):
    status, death = death_of(cross("dying/faults.c", *FLAGS, *OWN_LIBC), "failed_assert")
    assert status == -signal.SIGABRT
    death.assert_cause("abort", "Assertion")


@pytest.mark.parametrize("scenario", ["go_on", "big_handler"])
def test_the_programs_own_handler_is_entered_and_left(cross, scenario):
    status, death = death_of(cross("dying/handlers.c", *FLAGS, *OWN_LIBC), scenario)
    assert (status, death.output.split()[-1]) == (0, "done"), death.log


@pytest.mark.parametrize("scenario, cause", [("overflow_with_own_stack", "stack-overflow"),
                                             ("small_own_stack", "segfault")])
def test_a_handler_on_the_programs_own_alternate_stack(cross, scenario, cause):
    status, death = death_of(cross("dying/handlers.c", *FLAGS, *OWN_LIBC), scenario)
    assert status == 9, death.log
    death.assert_cause(cause)
