"""Every MPI call is counted with its bytes, site and peer, in any language and under both MPIs."""

import collections
import pathlib
import re

import pytest

from answers import succeed
from harness import BUILD, MPIS, PROGRAMS, named, require, run
from jobs import marked_line
from ranks import assert_blamed, calls_and_bytes, record_job, said, traffic, where

# Calls that move no data and that the programs do not announce.
UNANNOUNCED = (r"MPI_(Init|Init_thread|Finalize|Comm_group|File_seek|"
               r"(Type|Group|Buffer|Session)_\w+)")


def announced(rows):
    return calls_and_bytes(row for row in rows if not re.fullmatch(UNANNOUNCED, row["name"]))


def size_classes(row):
    return {(size["min_bytes"], size["max_bytes"]): size["count"] for size in row["sizes"]}


def size_class(size):
    least = 4 ** ((size.bit_length() - 1) // 2) if size else 0
    return least, max(0, 4 * least - 1)


@pytest.mark.parametrize("binding", ["mpifh", "usempi", "f08"])
def test_fortran_bindings(build, mpi, binding):
    source = f"cases/mpi_counts_{binding}.f90"
    job = record_job(".", mpi, 2, build(source, "-fno-inline", mpi=mpi))
    assert job.output == "ok\n"
    culprit = f"mpi_counts_{binding}_mod::culprit"
    expected = {"MPI_Send": (100, 800000), "MPI_Recv": (100, 800000), "MPI_Isend": (10, 10000),
                "MPI_Irecv": (10, 10000), "MPI_Waitall": (10, 0), "MPI_Allreduce": (20, 160),
                "MPI_Bcast": (5, 20)}
    for rank in range(2):
        document = job.report("--rank", rank)
        calls, sites = document["mpi"]["calls"], document["mpi"]["sites"]
        assert announced(calls) == expected
        assert calls_and_bytes(where(sites, function=culprit)) == expected
        assert size_classes(named(calls, "MPI_Send")) == {(4096, 16383): 100}
        (receive,) = where(sites, name="MPI_Recv")
        assert pathlib.Path(receive["file"]).name == pathlib.Path(source).name
        assert (receive["line"], receive["region"]) == (marked_line(source)[0], None)
        assert traffic(document) == {(rank, 1 - rank): (110, 810000, 110, 810000)}
        assert document["mpi"]["leaks"] == []
    assert announced(job.report()["mpi"]["calls"]) == {
        name: (2 * calls, 2 * size) for name, (calls, size) in expected.items()}


def expected_of(rank):
    """The bytes of each call by name, and the traffic, as the wide program announced them."""
    calls, peers = collections.defaultdict(list), collections.defaultdict(lambda: [0, 0, 0, 0])
    for what, which, size in said(".", rank):
        if what == "call":
            calls[which].append(int(size))
        else:
            column = 0 if what == "sent" else 2
            peers[rank, int(which)][column] += 1
            peers[rank, int(which)][column + 1] += int(size)
    return calls, {pair: tuple(figures) for pair, figures in peers.items()}


def test_every_family_of_calls(build, mpi):
    job = record_job(".", mpi, 3, build("mpi/wide.c", mpi=mpi))
    for rank in range(3):
        calls, peers = expected_of(rank)
        assert "MPI_Send_c" in calls or mpi.name != "mpich"
        document = job.report("--rank", rank)
        recorded = document["mpi"]
        expected = {name: (len(sizes), sum(sizes)) for name, sizes in calls.items()}
        assert announced(recorded["calls"]) == expected
        assert announced(recorded["sites"]) == expected
        assert {pathlib.Path(site["file"]).name for site in recorded["sites"]} == {"wide.c"}
        assert traffic(document) == peers
        assert recorded["leaks"] == []
        for name in ("MPI_Send", "MPI_Isend", "MPI_Recv"):
            calls[name].remove(0)  # With MPI_PROC_NULL there is no message.
        for name in ("MPI_Send", "MPI_Isend", "MPI_Recv", "MPI_Allreduce"):
            assert (size_classes(named(recorded["calls"], name))
                    == collections.Counter(map(size_class, calls[name]))), name
    for view in ("mpi", "waits"):
        assert max(map(len, job.text("--view", view, "--all").splitlines())) <= 100


@pytest.mark.noisy
def test_threads_call_at_once(build, mpi):
    job = record_job(".", mpi, 2, build("mpi/threads.c", "-pthread", mpi=mpi))
    threads, one_each = 3, 4 + 8 + 12
    for rank in range(2):
        document = job.report("--rank", rank)
        assert calls_and_bytes(where(document["mpi"]["sites"], function="exchange")) == {
            "MPI_Sendrecv": (5000 * threads, 2 * 5000 * one_each),
            "MPI_Isend": (200 * threads, 200 * one_each),
            "MPI_Irecv": (201 * threads, 201 * one_each),
            "MPI_Send": (threads, one_each),
            "MPI_Waitall": (5 * threads, 0)}
        early, with_late = (201 * threads, 201 * one_each), (201 * threads + 1, 201 * one_each + 4)
        assert traffic(document) == {
            (rank, rank): (5000 * threads, 5000 * one_each) * 2,
            (rank, 1 - rank): early + with_late if rank == 0 else with_late + early}
        assert document["mpi"]["leaks"] == []
    wait = assert_blamed(job, "late_sender", 0, 1, call="MPI_Recv", meanwhile="dawdle")
    assert wait["thread"] > 0


def test_mpi4py():
    python, mpi = "/usr/bin/python3", MPIS[0]
    require(mpi.launcher)
    require(python)
    if run(python, "-c", "import mpi4py").returncode != 0:
        pytest.skip(f"{python} has no mpi4py")
    job = record_job(".", mpi, 2, python, PROGRAMS / "mpi/exchange.py")
    document = job.report()
    expected = {"MPI_Irecv": (20, 16000), "MPI_Send": (20, 16000), "MPI_Wait": (20, 0),
                "MPI_Allreduce": (2, 1600), "MPI_Ssend": (1, 800), "MPI_Recv": (1, 800)}
    counted = calls_and_bytes(document["mpi"]["calls"])
    assert {name: counted.get(name) for name in expected} == expected
    assert traffic(document) == {(0, 1): (10, 8000, 11, 8800), (1, 0): (11, 8800, 10, 8000)}
    (wait,) = where(document["waits"], call="MPI_Recv")
    assert_blamed(job, "late_sender", 0, 1, function=wait["function"], reason="late-sender")


def test_leaked_communicators(build, mpi):
    source = "cases/mpi_comm_leak.c"
    job = record_job(".", mpi, 2, build(source, mpi=mpi))
    assert job.output == "ok\n"
    for words, count in [((), 200), (("--rank", 1), 100)]:
        (leak,) = job.report(*words)["mpi"]["leaks"]
        assert pathlib.Path(leak["file"]).name == "mpi_comm_leak.c"
        assert [leak[key] for key in ("kind", "count", "call", "function", "line")] == [
            "communicator", count, "MPI_Comm_dup", "culprit", marked_line(source)[0]]
    assert "culprit" in job.text("--view", "mpi")


def test_leaks_of_every_kind(build, mpi):
    source = "mpi/leaks.c"
    job = record_job(".", mpi, 2, build(source, mpi=mpi))
    assert said(".", 0) == [["closed"]]
    leaks = job.report("--rank", 0)["mpi"]["leaks"]
    assert sorted((leak["kind"], leak["count"], leak["call"], leak["function"])
                  for leak in leaks) == [
        ("communicator", 3, "MPI_Comm_dup", "leak_communicators"),
        ("datatype", 5, "MPI_Type_vector", "leak_datatypes"),
        ("file", 1, "MPI_File_open", "leak_a_file"),
        ("group", 4, "MPI_Group_incl", "leak_groups"),
        ("request", 6, "MPI_Isend", "leak_requests"),
        ("window", 1, "MPI_Win_allocate_shared", "leak_a_window")]
    assert [leak["count"] for leak in leaks] == [6, 5, 4, 3, 1, 1]
    for leak in leaks:
        assert leak["line"] == marked_line(source, leak["kind"])[0]


# What neither communicates, waits, nor makes or frees an object whose leak is reported.
LOCAL = "|".join([
    r"\w+_(c2f|f2c|c2f08|f082c|f2f08|f082f)",
    r"(\w+_)?([Ee]rrhandler|[Kk]eyval|[Aa]ttr)(_\w+)?",
    r"(T|Info|Op|Status|Aint|Error|Add_error|Session|Grequest|Buffer)_\w+",
    r"(Pack|Unpack)\w*|(Alloc|Free)_mem|Address|Reduce_local|Register_datarep|Pcontrol",
    r"Wtime|Wtick|Initialized|Finalized|Query_thread|Is_thread_main|Abort",
    r"Get_(address|count|elements|elements_x|(library_)?version|processor_name)",
    r"(Comm|Win|Type|File)_get_(?!group$)\w+|(Comm|Win|Type)_set_(name|info)",
    r"(Comm|Group)_(rank|size|compare|remote_size|test_inter|translate_ranks)",
    r"Type_(commit|size|size_x|extent|lb|ub|match_size|create_f90_\w+)",
    r"Cart_(coords|get|map|rank|shift)|(Cartdim|Graphdims)_get|Dims_create|Topo_test",
    r"Graph_(get|map)|(Graph|Dist_graph)_neighbors(_count)?",
    r"(Open|Close)_port|(Publish|Unpublish|Lookup)_name",
    r"Test_cancelled|Win_shared_query",
])


def exported(library):
    listing = succeed("nm", "--dynamic", "--defined-only", library).stdout
    return {name.split("@")[0] for _, kind, name in map(str.split, listing.splitlines())
            if kind in "TWi"}


def test_every_function_of_the_library_has_a_stand_in(build, mpi):
    libraries = succeed("ldd", build("mpi/stuck.c", mpi=mpi)).stdout
    library = re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", libraries)[1]
    wanted = {name for name in exported(library) if re.match(r"MPI_[A-Z][a-z]", name)
              and not re.fullmatch(rf"MPI_({LOCAL})(_c)?", name)}
    assert {"MPI_Send", "MPI_Get_accumulate", "MPI_File_read", "MPI_Win_fence"} <= wanted
    wanted |= {f"P{name}" for name in wanted}
    assert sorted(wanted - exported(BUILD / "lib/libhookline-preload.so")) == []
