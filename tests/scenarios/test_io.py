"""Calls, bytes and time, by file and call site."""

import csv
import io
import os

import pytest

from harness import LINKED, note_kinds, record, report, report_text, unwrapped

FORTIFIED = ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")


def files_of(document):
    return {os.path.basename(row["path"]): row for row in document["io"]["files"]}


def written_by(document, name):
    return {row["function"] for row in document["io"]["sites"]
            if os.path.basename(row["path"]) == name and row["written_bytes"]}


def small_io(document):
    return [finding for finding in document["findings"] if finding["kind"] == "small-io"]


@pytest.fixture
def calls(build):
    return build("io_calls.c", *LINKED)


@pytest.mark.parametrize("flags", [(), FORTIFIED], ids=["plain", "fortified"])
def test_each_byte_counts_once_for_its_own_file(build, flags):
    assert record(build("io_calls.c", *flags, *LINKED)).stdout == "to the end\n"
    document = report("run")
    files = files_of(document)
    whole = ["copy", "asynchronous", "first", "second", "wide", "unclosed"]
    assert {name: (row["read_bytes"], row["written_bytes"]) for name, row in files.items()} == {
        **{name: (0, os.path.getsize(name)) for name in whole},
        "posix": (750, 500), "stdio": (os.path.getsize("stdio"),) * 2,
        "(standard output)": (0, 11), '=odd, "name"\n\ufffd': (0, 5)}
    assert [files["posix"][key] for key in ("opens", "reads", "writes", "syncs", "calls")] == [
        1, 6, 5, 1, 14]
    assert os.stat("posix").st_mode & 0o700 == 0o600
    assert written_by(document, "stdio") == {"streams"}
    assert written_by(document, "unclosed") == {"(at exit)"}
    assert {row["region"] for row in document["io"]["sites"] if row["path"].endswith("/posix")} == {
        "raw"}
    assert not {"io-missed", "io-folded"} & note_kinds(document)

    rows = list(csv.DictReader(io.StringIO(report_text("run", "--view", "io", "--format", "csv"))))
    assert len(rows) == len(document["io"]["sites"])
    assert sum(int(row["written_bytes"]) for row in rows) == sum(
        row["written_bytes"] for row in files.values())
    assert "streams (io_calls.c:" in report_text("run", "--view", "io", "--all")


def test_signal_handlers_threads_and_cancellation(calls):
    record(calls, "interrupted")
    assert files_of(report("run"))["shared"]["written_bytes"] == os.path.getsize("shared")


def test_fortran_units(build):
    record(build("io_units.f90", "-fno-inline", "-fno-optimize-sibling-calls"))
    document = report("run")
    files = files_of(document)
    for name in ("formatted", "stream", "direct", "unclosed"):
        assert files[name]["written_bytes"] == os.path.getsize(name)
    # libgfortran goes back to write a record's length again.
    assert 0 <= files["unformatted"]["written_bytes"] - os.path.getsize("unformatted") <= 20 * 4
    assert files["stream"]["read_bytes"] == os.path.getsize("stream")
    assert written_by(document, "direct") == {"units::save_all"}


def test_cxx_streams_and_inherited_output(build):
    with open("output", "w") as output:
        record(build("io_streams.cpp"), stdout=output)
    document = report("run")
    files, size = files_of(document), os.path.getsize("numbers")
    assert files["numbers"]["written_bytes"] == files["numbers"]["read_bytes"] == size
    assert files["output"]["written_bytes"] == size
    assert written_by(document, "numbers") == {"save"}


def test_each_of_many_files_keeps_its_bytes_from_many_call_sites(build):
    record(build("io_crossed.c"))
    assert {name: row["written_bytes"] for name, row in files_of(report("run")).items()} == {
        f"f{number}": 40 * (number + 1) for number in range(40)}


def test_mpi_io_shows_and_mpis_own_files_do_not(build, mpi):
    record(*mpi.launch(2), build("io_mpi.c", mpi=mpi))
    document = report("run")
    assert {name: row["written_bytes"] for name, row in files_of(document).items()} == {
        "checkpoint": 200000}
    assert written_by(document, "checkpoint") == {"checkpoint"}


@pytest.mark.noisy
def test_flushing_each_line_is_a_finding(calls):
    summary = unwrapped(record(calls, "flushed").stderr)
    [finding] = small_io(report("run"))
    assert all(word in finding["text"] for word in ("log_lines", "on lines", "fflush"))
    assert "--view io" in summary
    assert finding["text"] in summary and "I/O " in summary.replace(finding["text"], "")


def test_buffered_output_is_none(calls):
    record(calls, "buffered")
    assert small_io(report("run")) == []


def test_files_beyond_the_limit_are_folded(calls):
    record(calls, "many", "6000")
    document = report("run")
    files = files_of(document)
    assert len(files) == 4097 and files["(other files)"]["opens"] == 6000 - 4096
    assert sum(row["written_bytes"] for row in files.values()) == 60000
    assert "io-folded" in note_kinds(document) and "dropped" not in note_kinds(document)


def test_io_can_be_left_unrecorded(calls):
    assert record("--io", "off", calls).stdout == "to the end\n"
    assert files_of(report("run")) == {}
    assert "I/O recording was turned off" in report_text("run", "--view", "io")
