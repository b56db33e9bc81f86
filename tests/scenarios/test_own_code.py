"""Memory and I/O go to the user's routine, however libraries were linked, and never to us."""

import ctypes.util

import pytest

from harness import record, report

OVERHEAD = "(Hookline's overhead)"


def functions(rows):
    return {row["function"] for row in rows if not row["function"].startswith("(library code in")}


def memory_and_writers(program):
    record("--quiet", "--heap", "exact", program)
    sites = report("run", "--view", "io")["io"]["sites"]
    return (report("run", "--view", "memory")["memory"],
            functions(site for site in sites if "/saved." in site["path"]))


@pytest.mark.parametrize("flags", [("-DOWN_NEW",), ("-static-libstdc++", "-g0")], ids=" ".join)
def test_cxx_library_in_the_executable(build, flags):
    memory, writers = memory_and_writers(build("heap/hidden.cpp", "-O0", *flags))
    assert [row["function"] for row in memory["peak"][:2]] == ["hold", "leak"]
    assert functions(memory["allocations"]) == {"hold", "leak", "save"}
    assert [row["function"] for row in memory["leaks"]] == ["leak"]
    assert writers == {"save"}


def test_fortran_library_in_the_executable(build):
    program = build("heap/hidden.f90", "-O0", "-g0", "-static-libgfortran")
    memory, writers = memory_and_writers(program)
    assert functions(memory["allocations"]) == writers == {"output::save"}
    assert memory["leaks"] == []
    assert not any("libc.so" in row["function"] for row in memory["allocations"])


def test_file_library_and_its_callback(build):
    if not ctypes.util.find_library("hdf5_serial"):
        pytest.skip("HDF5 is not installed")
    program = build("heap/file_library.c", "-O0", "-lhdf5_serial")
    memory, writers = memory_and_writers(program)
    assert functions(memory["peak"]) == {"save", "visit"}
    assert [row["function"] for row in memory["leaks"]] == ["visit"]
    assert writers == {"save"}


@pytest.mark.noisy
def test_our_own_time_is_one_labelled_row(build):
    record("--quiet", "--heap", "exact", "--rate", "1000",
           build("heap/planted.c", "-pthread", "-fno-builtin"), "holders")
    rows = report("run", "--view", "functions")["functions"]
    ours = [row for row in rows if "libhookline" in (row["module"] or "")]
    assert [row["name"] for row in ours] == [OVERHEAD]
    assert ours[0]["total_s"] == ours[0]["self_s"] > 0
    jumps = report("run", "--view", "memory")["memory"]["jumps"]
    assert OVERHEAD not in {jump["function"] for jump in jumps}
