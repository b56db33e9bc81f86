"""--trace holds every event and message, in order, and says what it lacks."""

import collections
import contextlib
import pathlib
import re
import signal
import sqlite3

import pytest

import harness
from harness import note_kinds, record, report

DUMP = pathlib.Path(harness.HOOKLINE).parents[1] / "tests/dump_trace"
REGION, MPI, SAMPLE, WAIT = range(4)

Event = collections.namedtuple("Event", "name rank thread kind start end depth calls bytes open")
Message = collections.namedtuple("Message", "send receive sender receiver sent received bytes tag")


def read_trace():
    result = harness.run(DUMP, "run/profile.db")
    assert result.returncode == 0, result.stderr
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    return ([Event(row[1], *map(int, row[2:])) for row in rows if row[0] == "event"],
            [Message(*row[1:3], *map(int, row[3:])) for row in rows if row[0] == "message"])


def note(document, kind):
    return next(note["text"] for note in document["notes"] if note["kind"] == kind)


@pytest.fixture
def regions(build):
    return build("traced_regions.c", "-pthread", *harness.LINKED)


def test_calls_and_messages(build, mpi):
    record("--trace", *mpi.launch(2), build("mpi/traced.c", *harness.LINKED, mpi=mpi))
    events, messages = read_trace()
    assert sorted((m.tag, m.bytes, m.sender, m.send, m.receive) for m in messages) == [
        (1, 4, 0, "MPI_Send", "MPI_Wait"), (1, 8, 0, "MPI_Send", "MPI_Waitall"),
        *[(2, 16, 0, "MPI_Start", "MPI_Wait")] * 3,
        (3, 4, 0, "MPI_Send", "MPI_Recv"), (3, 8, 0, "MPI_Isend", "MPI_Mrecv"),
        (4, 2, 0, "MPI_Sendrecv", "MPI_Sendrecv"), (5, 2, 1, "MPI_Sendrecv", "MPI_Sendrecv"),
        (6, 1, 0, "MPI_Send", "MPI_Test"), (7, 1, 0, "MPI_Send", "MPI_Recv")]
    for message in messages:
        assert message.sent <= message.received
        assert (message.sender, message.sent) in {(e.rank, e.start) for e in events}
        assert (message.receiver, message.received) in {(e.rank, e.end) for e in events}
    last_receive = [event for event in events if event.name == "MPI_Recv"][-1]
    assert next(m.received for m in messages if m.tag == 7) == last_receive.end

    document = report("run")
    calls = collections.Counter()
    for event in events:
        calls[event.name] += event.calls
    assert calls == {"scenes": 2, "resumed": 1,
                     **{row["name"]: row["calls"] for row in document["mpi"]["calls"]}}
    assert sum(event.bytes for event in events) == sum(
        row["bytes"] for row in document["mpi"]["calls"])
    for rank in (0, 1):
        own = [event for event in events if event.rank == rank and event.kind == MPI]
        assert all(earlier.end <= later.start for earlier, later in zip(own, own[1:]))
    assert note(document, "trace-unmatched").endswith(": 2.")
    assert not note_kinds(document) & {"trace-lost", "trace-cut", "trace-damaged"}


def test_regions_have_their_call_sites(regions):
    record("--trace", regions, 10, "kill", status=-signal.SIGKILL)
    with contextlib.closing(sqlite3.connect("run/profile.db")) as profile:
        sites = profile.execute(
            "SELECT name, site.line FROM contexts AS region JOIN frames AS own USING (location)"
            " JOIN functions ON functions.id = own.function"
            " JOIN contexts AS above ON above.id = region.parent"
            " JOIN frames AS site ON site.location = above.location AND site.depth = 0"
            " WHERE name = 'inner' AND site.line > 0").fetchall()
    lines = (harness.PROGRAMS / "traced_regions.c").read_text().splitlines()
    assert {lines[line - 1].strip() for _, line in sites} == {'hookline_begin("inner");'}


def test_a_killed_process_keeps_its_trace(regions):
    record("--trace", regions, 1000, "kill", status=-signal.SIGKILL)
    events, _ = read_trace()
    assert collections.Counter((e.name, e.thread, e.depth, e.open) for e in events) == {
        ("outer", 0, 0, 1): 1, ("inner", 0, 1, 0): 1000,
        ("outer", 1, 0, 0): 1, ("inner", 1, 1, 0): 1000}


def test_what_finds_no_room_is_counted(regions):
    record("--trace", "--memory-limit", "256K", regions, 50000)
    events, _ = read_trace()
    lost = int(re.search(r"lacks (\d+) events", note(report("run"), "trace-lost"))[1])
    assert len(events) + lost == 2 * 50001
    assert {(e.name, e.depth, e.open) for e in events} == {("outer", 0, 0), ("inner", 1, 0)}


def test_the_limit_stops_the_trace_but_not_the_profile(regions):
    result = record("--trace", "--trace-limit", "64K", regions, 1000000)
    assert "reached --trace-limit" in harness.unwrapped(result.stderr)
    assert sum(path.stat().st_size for path in pathlib.Path("run").glob("*.trace")) <= 65536
    assert harness.named(report("run")["regions"], "inner")["calls"] == 2000000


def test_a_damaged_file_is_told_of(regions):
    record("--trace", "--quiet", regions, 1000)
    (path,) = pathlib.Path("run").glob("*.trace")
    path.write_bytes(path.read_bytes()[:-1])
    assert "trace-damaged" in note_kinds(report("run"))
    assert len(read_trace()[0]) == 1001


@pytest.mark.noisy
def test_without_a_trace_samples_and_waits_stand_in(build):
    mpi = harness.MPIS[-1]
    harness.require(mpi.launcher)
    record(*mpi.launch(2), build("mpi/delays.c", *harness.LINKED, mpi=mpi), "late_sender")
    events, messages = read_trace()
    assert not messages and not list(pathlib.Path("run").glob("*.trace"))
    assert any((e.kind, e.name, e.rank) == (WAIT, "MPI_Recv", 0) for e in events)
    assert any((e.kind, e.rank) == (SAMPLE, 1) for e in events)
    assert {event.kind for event in events} == {SAMPLE, WAIT}
