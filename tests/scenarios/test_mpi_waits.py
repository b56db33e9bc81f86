"""Planted delays are blamed on the right rank and routine, and nothing else is."""

import csv
import pathlib
import re

import pytest

import harness
from harness import named, unwrapped
from jobs import marked_line
from ranks import assert_blamed, delays, record_job, total_wait, where

pytestmark = pytest.mark.noisy


@pytest.fixture(scope="module", params=harness.MPIS, ids=lambda mpi: mpi.name)
def shared_mpi(request):
    """Like `mpi`, for a fixture that several tests share."""
    harness.require(request.param.launcher)
    return request.param


@pytest.fixture(scope="module")
def pair(build, shared_mpi, tmp_path_factory):
    return record_job(tmp_path_factory.mktemp("pair"), shared_mpi, 2, delays(build, shared_mpi),
                      "late_sender", "late_receiver", "late_to_reduce", "polled_request",
                      "polled_probe", "polled_sleepily", "late_on_a_copy", "large_transfer",
                      "brief_waits", "late_to_finalize")


@pytest.fixture(scope="module")
def trio(build, shared_mpi, tmp_path_factory):
    return record_job(tmp_path_factory.mktemp("trio"), shared_mpi, 3, delays(build, shared_mpi),
                      "late_to_barrier", "reversed", "one_of_several", "wildcard", "chain")


@pytest.mark.parametrize("scene, rank, call, reason, meanwhile", [
    ("late_sender", 0, "MPI_Recv", "late-sender", "crunch"),
    ("late_receiver", 1, "MPI_Ssend", "late-receiver", "dawdle"),
    ("late_to_reduce", 0, "MPI_Allreduce", "late-arrival", "crunch"),
    ("polled_request", 0, "MPI_Test", "late-sender", "dawdle"),
    ("polled_probe", 1, "MPI_Iprobe", "late-sender", "dawdle"),
    ("polled_sleepily", 1, "MPI_Iprobe", "late-sender", "dawdle"),
    ("late_on_a_copy", 0, "MPI_Barrier", "late-arrival", "dawdle"),
    ("brief_waits", 0, "MPI_Recv", "late-sender", "fidget"),
    ("finalize", 0, "MPI_Finalize", "late-arrival", "dawdle"),
])
def test_one_of_two_ranks_is_late(pair, scene, rank, call, reason, meanwhile):
    wait = assert_blamed(pair, scene, rank, 1 - rank, call=call, reason=reason, thread=0,
                         through_rank=None, meanwhile=meanwhile)
    innocent = total_wait(pair.report()["waits"], function=scene, rank=1 - rank)
    assert innocent <= pair.seconds_ahead(scene, 1 - rank, rank) + 0.15 * wait["wait_s"]


def test_a_large_transfer_is_no_wait(pair):
    for rank, call in enumerate(["MPI_Send", "MPI_Recv"]):
        document = pair.report("--rank", rank)
        inside = pair.seconds_inside("large_transfer", rank)
        most = pair.seconds_ahead("large_transfer", rank, 1 - rank) + 0.15 * inside
        (site,) = where(document["mpi"]["sites"], function="large_transfer", name=call)
        assert site["bytes"] == 4 * 64 * 2**20
        assert site["time_s"] == pytest.approx(inside, rel=0.15, abs=0.02)
        assert site["wait_s"] <= most
        assert total_wait(document["waits"], function="large_transfer") <= most


def test_a_wait_has_its_line_and_innermost_region(pair):
    document = pair.report("--rank", 0)
    (wait,) = where(document["waits"], function="late_sender")
    (site,) = where(document["mpi"]["sites"], function="late_sender")
    for row in (wait, site):
        assert (pathlib.Path(row["file"]).name, row["line"], row["region"]) == (
            "delays.c", marked_line("mpi/delays.c", "late-sender")[0], "halo")
    assert site["wait_s"] == pytest.approx(wait["wait_s"], abs=1e-3)
    assert where(document["waits"], function="late_to_reduce")[0]["region"] is None


def test_waits_are_distinct_sorted_and_add_up(pair):
    document = pair.report()
    waits, calls = document["waits"], document["mpi"]["calls"]
    keys = [tuple(wait[key] for key in ("rank", "thread", "call", "function", "line", "region",
                                        "reason", "for_rank")) for wait in waits]
    assert len(set(keys)) == len(keys)
    seconds = [wait["wait_s"] for wait in waits]
    assert seconds == sorted(seconds, reverse=True)
    assert named(calls, "MPI_Ssend")["wait_s"] == pytest.approx(
        total_wait(waits, call="MPI_Ssend"), abs=1e-3)
    assert not where(waits, call="MPI_Init")
    assert {wait["rank"] for wait in pair.report("--rank", 1)["waits"]} == {1}
    assert document["run"]["clock_error_s"] == 0


def test_spinning_is_the_calls_own_time(pair):
    functions = pair.report("--rank", 0)["functions"]
    receive = named(functions, "MPI_Recv")
    assert receive["self_s"] > 0 and receive["self_s"] == pytest.approx(receive["total_s"])
    internals = r"(opal|ompi|mca|uc[pts])_.*|MPI(R|D|DI)_.*|PMPI_.*|libmpi.*"
    assert [row["name"] for row in functions if re.fullmatch(internals, row["name"])] == []


@pytest.mark.parametrize("view, words", [
    ("mpi", ["MPI_Ssend", "late_receiver"]), ("waits", ["MPI_Ssend", "late_receiver", "dawdle"])])
def test_views(pair, view, words):
    text = pair.text("--view", view)
    assert max(map(len, text.splitlines())) <= 100
    assert [word for word in words if word not in text] == []
    document = pair.report()
    expected = document["mpi"]["sites"] if view == "mpi" else document["waits"]
    rows = list(csv.DictReader(pair.text("--view", view, "--format", "csv").splitlines()))
    assert [row["function"] for row in rows] == [row["function"] for row in expected]
    assert [float(row["wait_s"]) for row in rows] == pytest.approx(
        [row["wait_s"] for row in expected], abs=1e-4)


@pytest.mark.parametrize("scene, rank, late_rank, call, reason", [
    ("late_to_barrier", 0, 2, "MPI_Barrier", "late-arrival"),
    ("late_to_barrier", 1, 2, "MPI_Barrier", "late-arrival"),
    ("reversed_receive", 1, 2, "MPI_Recv", "late-sender"),
    ("reversed_reduce", 1, 2, "MPI_Allreduce", "late-arrival"),
    ("one_of_several", 0, 2, "MPI_Waitall", "late-sender"),
    ("wildcard", 2, 1, "MPI_Recv", "late-sender"),
    ("chain", 1, 2, "MPI_Recv", "late-sender"),
])
def test_one_of_three_ranks_is_late(trio, scene, rank, late_rank, call, reason):
    assert_blamed(trio, scene, rank, late_rank, call=call, reason=reason, through_rank=None,
                  meanwhile="dawdle")


def test_a_chain_is_followed_to_its_end(trio):
    # Only while rank 1 itself waits is rank 2 to blame.
    (start, end), (relay_start, _), (late, _) = (trio.spans(rank, "chain")[0] for rank in range(3))
    through = late - max(start, relay_start)
    waits = trio.report("--rank", 0)["waits"]
    (wait,) = where(waits, function="chain", for_rank=2)
    assert (wait["through_rank"], wait["meanwhile"]) == (1, "dawdle")
    assert 0.85 * through <= wait["wait_s"] <= 1.15 * (end - start)
    assert total_wait(waits, function="chain", for_rank=1) <= 1.15 * (end - start) - through


def test_efficiency(trio):
    useful, elapsed = [], []
    for rank in range(3):
        (_, start), *calls, (end, _) = trio.spans(rank)
        elapsed.append(end - start)
        useful.append(end - start - sum(left - entered for entered, left in calls))
    mean = sum(useful) / len(useful)
    expected = {"load_balance": mean / max(useful),
                "communication_efficiency": max(useful) / max(elapsed),
                "parallel_efficiency": mean / max(elapsed)}
    efficiency = trio.report()["efficiency"]
    assert {key: efficiency[key] for key in expected} == pytest.approx(expected, abs=0.08)


def test_no_efficiency_without_mpi():
    harness.record("true")
    document = harness.report("run")
    assert document["efficiency"] is None and document["waits"] == []


def test_the_late_sender_case(build, mpi):
    source = "cases/mpi_late_sender.c"
    # The case does not time itself, and a busy machine lengthens its sleeps.
    for attempt in range(5):
        job = record_job(str(attempt), mpi, 2, build(source, mpi=mpi))
        document = job.report()
        (wait,) = where(document["waits"], function="culprit", rank=0)
        if wait["wait_s"] == pytest.approx(0.5, rel=0.1):
            break
    assert job.output == "ok\n"
    assert wait["wait_s"] == pytest.approx(0.5, rel=0.1)
    assert [wait[key] for key in ("call", "line", "reason", "for_rank", "meanwhile")] == [
        "MPI_Recv", marked_line(source)[0], "late-sender", 1, "dawdle"]
    costs = [finding["cost_s"] for finding in document["findings"]]
    assert costs == sorted(costs, reverse=True)
    assert any("dawdle" in finding["text"] and finding["cost_s"] > 0
               for finding in where(document["findings"], kind="imbalance"))
    for text in (job.log, job.text()):
        assert re.search(r"Rank 0 waits 0\.\d+ s \(\d+% of its time\) for rank 1, in MPI_Recv < "
                         r"culprit\. Meanwhile rank 1 is in dawdle", unwrapped(text)), text


def test_a_balanced_run_has_no_finding(build, mpi):
    for attempt in range(3):
        job = record_job(str(attempt), mpi, 2, delays(build, mpi), "balanced")
        if all(job.seconds_ahead(None, rank, 1 - rank) - job.seconds_ahead("init", rank, 1 - rank)
               < 0.03 for rank in range(2)):
            break
    else:
        pytest.skip("the machine is too busy to keep two ranks in step")
    document = job.report()
    assert where(document["findings"], kind="imbalance") == []
    assert " waits " not in job.text()
    assert document["efficiency"]["load_balance"] > 0.9


def test_a_node_with_a_wrong_clock(build, mpi, scratch):
    wrong_clock = build("mpi/wrong_clock.c", "-shared", "-fPIC", output="wrong_clock.so")
    (scratch / "on_own_node").write_text(f"""
        export SLURMD_NODENAME=node${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}
        if [ $SLURMD_NODENAME = node1 ]; then export LD_PRELOAD="$LD_PRELOAD:{wrong_clock}"; fi
        exec "$@"
        """)
    job = record_job(".", mpi, 2, "sh", "on_own_node", delays(build, mpi), "quick_meetings",
                     "late_sender", "late_receiver", "late_to_reduce", "quick_meetings")
    document = job.report()
    assert {rank["node"] for rank in document["ranks"]} == {"node0", "node1"}
    # Ranks that share a core need a time slice to answer each other.
    assert 0 < document["run"]["clock_error_s"] < 0.02
    assert_blamed(job, "late_sender", 0, 1, reason="late-sender", meanwhile="crunch")
    assert_blamed(job, "late_receiver", 1, 0, reason="late-receiver", meanwhile="dawdle")
    assert_blamed(job, "late_to_reduce", 0, 1, reason="late-arrival", meanwhile="crunch")


@pytest.mark.slow
def test_a_rare_wait_is_found_in_bounded_memory(build, mpi):
    short, long = (record_job(scene, mpi, 2, delays(build, mpi), scene)
                   for scene in ("many_calls", "a_million_calls"))
    document = long.report("--rank", 0)
    assert named(document["mpi"]["calls"], "MPI_Recv")["calls"] == 350000
    assert_blamed(long, "rare_wait", 0, 1, call="MPI_Recv", meanwhile="dawdle")
    # Samples find a few more call paths in the longer run.
    allowed = 1.25 * short.report()["run"]["recording_bytes"] + 256 * 2**10
    assert long.report()["run"]["recording_bytes"] <= allowed


def test_the_blame_reaches_the_late_thread_of_the_late_rank(build):
    mpi = harness.MPIS[0]
    harness.require(mpi.launcher)
    job = record_job(".", mpi, 2, build("mpi/hybrid.c", "-fopenmp", mpi=mpi))
    assert_blamed(job, "step", 0, 1, call="MPI_Barrier", meanwhile="dawdle")
