"""`hookline import` of gmon.out, against GNU gprof."""

import os
import pathlib
import re
import shutil
import struct

import pytest

from call_graphs import exported, functions, imported, refusal, survives_damage, written
from harness import hookline, named, record, report, report_text, require, run, unwrapped

SOURCE = "gprof/shapes.c"
PG = ("-O0", "-g", "-pg", "-pthread")
OWN = ["leaf", "cheap", "dear", "fib", "even", "odd"]
ROUNDING_S = 0.00501


def profiled(folder, program, count=1):
    for _ in range(count):
        assert run(program, cwd=folder, env={"GMON_OUT_PREFIX": "gmon.out"}).returncode == 0
    return sorted(folder.glob("gmon.out.*"))


def gprof(program, *paths):
    """By name: self seconds, those of children, and all calls."""
    require("gprof")
    entries = re.findall(r"^\[\d+\] +\S+ +(\S+) +(\S+) +([\d+]*) +(\w+|<cycle)",
                         run("gprof", "-b", program, *paths).stdout, re.M)
    return {name: (float(own), float(children), sum(map(int, filter(None, calls.split("+")))))
            for own, children, calls, name in entries}


def with_all_bins_filled(path):
    """Samples everywhere, so that bins lie across functions, and times have many digits."""
    content = bytearray(path.read_bytes())
    [count] = struct.unpack_from("I", content, 37)
    struct.pack_into(f"{count}H", content, 61, *(100 + 37 * i % 900 for i in range(count)))
    return written("filled", content)


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE, *PG)


@pytest.fixture(scope="module")
def paths(program, tmp_path_factory):
    return profiled(tmp_path_factory.mktemp("gmon"), program, 2)


@pytest.mark.parametrize("flags", [("-pie",), ("-no-pie", "-fno-pie"), ("-static", "-g0")])
def test_the_figures_are_those_of_gprof(build, tmp_path, flags):
    program = build(SOURCE, *PG, *flags)
    [path] = profiled(tmp_path, program)
    sources = [path] if "-static" in flags else [path, with_all_bins_filled(path)]
    for number, source in enumerate(sources):
        theirs = gprof(program, source)
        rows = functions(imported(source, "--exe", program, into=f"run{number}"))
        for name in OWN:
            assert rows[name]["self_s"] == pytest.approx(theirs[name][0], abs=ROUNDING_S), name
            assert rows[name]["calls"] == theirs[name][2], name
        for name in ["leaf", "cheap", "dear", "fib"]:
            own, children, _ = theirs[name]
            assert rows[name]["total_s"] == pytest.approx(own + children, abs=2 * ROUNDING_S), name
        assert rows["main"]["total_s"] == pytest.approx(sum(theirs["main"][:2]), abs=2 * ROUNDING_S)
        cycle_s = sum(theirs["<cycle"][:2])
        assert rows["even"]["total_s"] <= cycle_s + 2 * ROUNDING_S


def test_files_are_ranks_whether_joined_or_not(program, paths):
    apart = report(imported(*paths, "--exe", program, into="apart"))
    joined = written("joined", b"".join(path.read_bytes() for path in paths))
    assert report(imported(joined, "--exe", program))["functions"] == apart["functions"]
    assert [row["pid"] for row in apart["ranks"]] == sorted(int(path.suffix[1:]) for path in paths)
    leaf, theirs = named(apart["functions"], "leaf"), gprof(program, *paths)["leaf"]
    assert (leaf["self_s"], leaf["calls"]) == (pytest.approx(theirs[0], abs=ROUNDING_S), theirs[2])
    assert (apart["run"]["wall_s"], apart["run"]["rate_hz"], leaf["system_s"]) == (None, 100, None)
    assert "totals and paths are estimated" in report_text("apart", "--view", "callers",
                                                           "--function", "leaf")


def test_a_file_that_is_given_twice_is_told(program, paths):
    filled = with_all_bins_filled(paths[0])
    assert "may be a copy" in unwrapped(report_text(imported(filled, filled, "--exe", program)))


def test_names_are_those_of_a_recorded_run(build, tmp_path):
    program = build("import/routines.f90", "-O0", "-g", "-pg")
    rows = functions(imported(*profiled(tmp_path, program), "--exe", program))
    assert [rows[name]["calls"] for name in ["physics::step", "outside", "routines"]] == [2, 1, 1]


def test_an_export_keeps_its_totals(program):
    record(program)
    ours, _ = exported("run", "gmon")
    before, after = functions("run"), functions(imported(ours, "--exe", program))
    for name in OWN:
        assert after[name]["calls"] == before[name]["calls"]
        assert after[name]["self_s"] == pytest.approx(before[name]["self_s"], abs=0.001)


def test_an_import_can_be_exported(program, paths):
    before = functions(imported(*paths, "--exe", program))
    theirs = gprof(program, exported("imported", "gmon")[0])
    graph, said = exported("imported", "callgrind")
    after = functions(imported(graph, into="again"))
    assert "call paths are estimated" in said
    assert theirs["leaf"][2] == after["leaf"]["calls"] == before["leaf"]["calls"]
    assert theirs["leaf"][0] == pytest.approx(before["leaf"]["self_s"], abs=ROUNDING_S + 0.001)
    assert (after["leaf"]["self_s"], after["leaf"]["off_cpu_s"]) == (before["leaf"]["self_s"], None)
    result = hookline("export", "again", "--to", "gmon", "-o", "no-addresses")
    assert result.returncode == 2 and "not in callgrind's files" in result.stderr


def test_an_unfit_program_is_named(build, program, paths):
    def refused(executable):
        return refusal(paths[0], "--exe", executable)

    shutil.copy(program, "stripped")
    assert run("strip", "stripped").returncode == 0
    assert "stripped is stripped" in refused("stripped")
    for other in [build(SOURCE, *PG, "-O2"), build(SOURCE, *PG, "-no-pie", "-fno-pie")]:
        assert f"{other} is not the program that wrote it" in refused(other)
    assert "script is not an executable" in refused(written("script", "#!/bin/sh\n"))
    assert f"cannot read the program absent: {os.strerror(2)}" in refused("absent")
    assert "add --exe" in refusal(paths[0])


def test_damage_is_named(program, paths):
    def refused(content):
        return refusal(written("in", content), "--exe", program)

    whole = pathlib.Path(paths[0]).read_bytes()
    for length, start in [(10, 0), (40, 20), (200, 20), (len(whole) - 3, len(whole) - 21)]:
        assert f"in: the file ends inside the record at byte {start};" in refused(whole[:length])
    assert f"the record at byte {len(whole)} is none" in refused(whole + b"text")
    assert "another version or byte order" in refused(b"gmon\0\0\0\1" + whole[8:])
    assert "counts no calls at" in refused(whole + struct.pack("=BQQI", 1, 0, 1 << 40, 1))
    assert "is none" in refused(whole[:41] + bytes(4) + whole[45:])


def test_random_damage_does_no_harm(program, paths):
    survives_damage(paths[0], 150, FUZZ_EXE=str(program))
