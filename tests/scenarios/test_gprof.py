"""`--view gprof` and `export --to gmon`, against GNU gprof itself."""

import contextlib
import csv
import ctypes
import os
import re
import resource
import shlex
import shutil
import sqlite3
import struct

import pytest

from harness import ENVIRONMENT, LINKED, MPIS, hookline, named, record, report, report_text
from harness import require, run, unwrapped

SOURCE = "gprof/shapes.c"
PG = ("-O0", "-pg", "-pthread")
OWN = {"leaf", "cheap", "dear", "fib", "even", "odd"}


def gprof(*words):
    require("gprof")
    result = run("gprof", "-b", *words)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def flat(text):
    """Self seconds and calls by name, read by column."""
    lines = text.split("  name    \n")[1].split("\f")[0].splitlines()
    return {line[54:]: (float(line[16:25]), int(line[25:34].strip() or 0)) for line in lines}


def counted_lines(text):
    """Each entry's counted lines, column for column but for times and indexes."""
    graph = text.split("called     name\n")[1].split("\f")[0]
    entries = {}
    for entry in graph.split("-" * 47 + "\n")[:-1]:
        lines = [(line[0] == "[", re.sub(r"[ \d]{3}\d\.\d\d", "t", line[13:28]),
                  re.sub(r" \[\d+\]$", "", line[28:])) for line in entry.splitlines()]
        [name] = [rest[17:] for primary, _, rest in lines if primary]
        if name.split()[0] in OWN | {"<cycle"}:
            entries[name] = sorted(line for line in lines if " 0/0 " not in line[2])
    return entries


def functions(*words):
    return [row for row in report(*words, "--view", "gprof")["gprof"]
            if row["relation"] == "function"]


def export(*words):
    """What the export said, and what the command that it printed gives."""
    result = hookline("export", *words, "--to", "gmon", "-o", "our gmon")
    assert result.returncode == 0, result.stderr
    [command] = re.findall("^  gprof (.*)", result.stderr, re.MULTILINE)
    return unwrapped(result.stderr), gprof(*shlex.split(command))


@pytest.fixture(scope="module")
def serial(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    record(build(SOURCE, *PG), cwd=folder)
    return folder / "run"


@pytest.fixture(scope="module")
def gprofs_own(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gprof")
    assert run(build(SOURCE, *PG), cwd=folder).returncode == 0
    return gprof(build(SOURCE, *PG), folder / "gmon.out")


@pytest.fixture(scope="module")
def job(build, tmp_path_factory):
    """Two ranks of two threads, with a shared library."""
    folder = tmp_path_factory.mktemp("job")
    library = build(SOURCE, *PG, "-DLIBRARY", "-shared", "-fPIC", output="libshapes.so")
    program = build(SOURCE, *PG, "-Wl,--no-as-needed", library)
    require(MPIS[0].launcher)
    record("-q", *MPIS[0].launch(2), program, "threads", cwd=folder, env=ENVIRONMENT)
    return folder / "run"


def test_the_layout_and_the_counts_are_gprofs(serial, gprofs_own):
    ours = report_text(serial, "--view", "gprof")
    assert len(counted_lines(ours)) == len(OWN) + 1
    assert counted_lines(ours) == counted_lines(gprofs_own)
    assert all(flat(ours)[name][1] == flat(gprofs_own)[name][1] for name in OWN)
    headings = ("Flat", "  %  ", "\f", "\t", "index", "Index")
    assert ([line for line in ours.split("\n") if line.startswith(headings)]
            == [line for line in gprofs_own.split("\n") if line.startswith(headings)])
    assert re.search(r"^ {49}<spontaneous>\n\[\d+\] .* main \[", ours, re.MULTILINE)
    index = ours.split("Index by function name")[1]
    for number, name in re.findall(r"^(\[\d+\]).{39,40} (\w+|<cycle 1) ", ours, re.MULTILINE):
        assert f"{number} {name}" in index
    assert "<cycle 1>" in index


@pytest.mark.noisy
def test_times_follow_the_stacks_and_add_up(serial):
    rows = report(serial, "--view", "gprof")["gprof"]

    def lines(name, relation):
        entry = named([row for row in rows if row["relation"] in ("function", "cycle")], name)
        return [row for row in rows if row["entry"] == entry["entry"]
                and row["relation"] == relation]

    def total(some):
        return sum((row["self_s"] or 0) + (row["children_s"] or 0) for row in some)

    callers = lines("leaf", "caller")
    assert total([named(callers, "dear")]) == pytest.approx(0.1, abs=0.03)
    assert total([named(callers, "cheap")]) < 0.02
    assert total(callers) == pytest.approx(total(lines("leaf", "function")))
    whole = total(lines("<cycle 1 as a whole>", "cycle"))
    assert whole == pytest.approx(0.07, abs=0.03)
    assert total(lines("<cycle 1 as a whole>", "member")) == pytest.approx(whole)
    assert total(row for row in lines("main", "callee") if row["cycle"]) == pytest.approx(whole)


def test_ranks_threads_and_libraries(job):
    assert named(functions(job), "cheap")["calls"] == 2014
    assert named(functions(job), "shared_leaf")["calls"] == 2
    assert named(functions(job, "--rank", "1"), "cheap")["calls"] == 1007
    assert named(functions(job, "--thread", "1"), "cheap")["calls"] == 14
    assert flat(export(job)[1])["cheap"][1] == 2014
    assert flat(export(job, "--rank", "1", "--thread", "1")[1])["cheap"][1] == 7


def test_one_function_as_text_and_csv(serial):
    words = (serial, "--view", "gprof", "--function", "odd")
    text = report_text(*words)
    assert list(flat(text)) == ["odd"] and re.search(r" main \(\d+\)\n", text)
    rows = list(csv.DictReader(report_text(*words, "--format", "csv").splitlines()))
    assert [(row["name"], row["calls"]) for row in rows if row["entry"] == row["index"]] == [
        ("<cycle 1 as a whole>", "3"), ("odd", str(flat(text)["odd"][1]))]


@pytest.mark.noisy
def test_a_run_without_counts(build):
    record("-q", build(SOURCE, "-O0", "-pthread"))
    text = report_text("run", "--view", "gprof")
    assert "build with -pg" in text and "<cycle 1 as a whole>" in text
    assert all(not rest[:16].strip() for lines in counted_lines(text).values()
               for _, _, rest in lines)
    said, theirs = export("run")
    assert "No calls were counted" in said
    assert flat(theirs)["leaf"] == (pytest.approx(flat(text)["leaf"][0], abs=0.011), 0)


def test_gprof_reads_the_export_of_a_lone_database(serial, gprofs_own):
    shutil.copy(serial / "profile.db", "sent.db")
    assert counted_lines(export("sent.db")[1]) == counted_lines(gprofs_own)


def test_a_program_that_is_no_pie_and_runs_through_a_link(build, gprofs_own):
    os.symlink(build(SOURCE, *PG, "-no-pie"), "link")
    record("-q", "./link")
    assert counted_lines(export("run")[1]) == counted_lines(gprofs_own)


@pytest.mark.noisy
def test_the_export_says_what_it_leaves_out(job):
    said = export(job)[0]
    [seconds] = re.findall(r"([\d.]+) s in shared libraries", said)
    assert float(seconds) == pytest.approx(0.1, abs=0.04)
    assert re.search(r"\d+ calls from or to code outside", said)


def multiply(database, table, column, layout, field, factor):
    """Turns a brief run into one that took days."""
    zstd = ctypes.CDLL("libzstd.so.1")
    room = ctypes.create_string_buffer(1 << 20)
    size = ctypes.c_size_t
    [(packed,)] = database.execute(f"SELECT {column} FROM {table}")
    length = zstd.ZSTD_decompress(room, size(len(room)), packed, size(len(packed)))
    items = b"".join(struct.pack(layout, *item[:field], item[field] * factor, *item[field + 1:])
                     for item in struct.iter_unpack(layout, room.raw[:length]))
    length = zstd.ZSTD_compress(room, size(len(room)), items, size(len(items)), 1)
    database.execute(f"UPDATE {table} SET {column} = ?", [room.raw[:length]])


@pytest.mark.parametrize("time_factor", [10**4, 10**9])
def test_counts_and_times_beyond_the_formats_fields(serial, time_factor):
    shutil.copy(serial / "profile.db", "long.db")
    with contextlib.closing(sqlite3.connect("long.db")) as database, database:
        multiply(database, "call_arcs", "arcs", "32sQ8s", 1, 10**7 + 1)
        multiply(database, "process_data", "costs", "8sQ", 1, time_factor)
    ours = named(functions("long.db"), "leaf")
    [(self_s, calls)] = re.findall(r"^ *\S+ +\S+ +(\S+) +(\d+) .* leaf$",
                                   export("long.db")[1].split("\f")[0], re.MULTILINE)
    assert int(calls) == ours["calls"] > 2**32
    assert float(self_s) == pytest.approx(ours["self_s"], rel=1e-4)


def test_a_failed_export_leaves_what_was_there(serial, scratch):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (scratch / "old").write_text("old")
    for path, cause in [("old", "File too large"), ("absent/new", "No such file"),
                        (".", "Is a directory")]:
        result = hookline("export", serial, "--to", "gmon", "-o", path, preexec_fn=small_files)
        assert result.returncode == 2
        assert re.fullmatch(f"hookline: cannot write {path}: {cause}.*\n", result.stderr)
    assert os.listdir() == ["old"] and (scratch / "old").read_text() == "old"


def test_other_formats_take_ranks_and_threads_too(build):
    record("-q", build("measured/regions.c", *LINKED), "given-names", "solve")
    assert hookline("export", "--to", "drhook", "--thread", "0", "-o", "out").returncode == 0
    with open("out/drhook.prof.1") as profile:
        assert "solve@1" in profile.read()
    result = hookline("export", "--to", "drhook", "--rank", "3", "-o", "none")
    assert result.returncode == 2 and "no rank 3" in result.stderr
