"""Debian's optimised, stripped LAMMPS and ecTrans give their results and whole stacks."""

import re

import pytest

from comparing import compared
from harness import MPIS, ROOT, named, record, report, report_text, require, unwrapped
from ranks import total_wait, where

pytestmark = [
    pytest.mark.noisy,
    pytest.mark.slow]


def record_two_ranks(program, *words):
    require(MPIS[0].launcher)
    require(program)
    result = record(*MPIS[0].launch(2), program, *words, timeout=600)
    summary = result.stderr[result.stderr.index(f"{program}: exit 0, 2 ranks"):].splitlines()
    # A busy machine adds findings, and three rows of each table always stay.
    assert len(summary) <= 38 and max(map(len, summary)) <= 100
    document = report("run")
    assert document["run"]["complete_stacks"] >= 0.99
    assert not [note for note in document["notes"] if note["loud"]]
    return result.stdout, document


SLAB = ("lmp", "-in", ROOT / "tests/workloads/in.slab", "-log", "none")


def lead_of_waiting(document):
    """How much longer rank 1 waits than rank 0, as a share of the run. Noise delays both."""
    waits = document["waits"]
    return (total_wait(waits, rank=1) - total_wait(waits, rank=0)) / document["run"]["wall_s"]


@pytest.mark.noisy
def test_lammps(scratch, monkeypatch, whole_mpi_start):
    output, document = record_two_ranks(*SLAB)
    assert "RESULT atoms 28672 etotal -5.654367" in output
    # On a busy machine, the spinning of a rank that waits can outweigh any real work.
    top = next(row for row in document["functions"] if "liblammps" in (row["module"] or ""))
    assert (top["name"], top["slowest_rank"]) == ("LAMMPS_NS::PairLJCut::compute", 0)
    assert report("run", "--rank", "0")["functions"][0]["name"] == top["name"]
    assert document["run"]["recording_bytes"] < 16 * 2**20

    for rank in "01":
        assert named(report("run", "--rank", rank)["mpi"]["calls"], "MPI_Send")["calls"] == 1159
    wait = where(document["waits"], rank=1)[0]
    assert [wait[key] for key in ("for_rank", "call", "function", "meanwhile")] == [
        0, "MPI_Send", "LAMMPS_NS::CommBrick::reverse_comm", "LAMMPS_NS::PairLJCut::compute"]
    assert re.search(r"Rank 1 waits [\d.]+ s \(\d+% of its time\) for rank 0, in MPI_Send < "
                     r"(LAMMPS_NS::)?CommBrick::reverse_comm\. Meanwhile rank 0 is in "
                     r"(LAMMPS_NS::)?PairLJCut::compute", unwrapped(report_text("run")))

    # A core that is busier than the other unbalances a run again, but not every run.
    for attempt in range(3):
        (scratch / str(attempt)).mkdir()
        monkeypatch.chdir(scratch / str(attempt))
        record(*MPIS[0].launch(2), *SLAB, "-var", "bal", "1", timeout=600)
        balanced = lead_of_waiting(report("run"))
        lead = " ".join(compared(scratch / "run", "--vs", "run")["lead"])
        explained = re.match(r"The run got faster.* rank 1 waits less for rank 0", lead)
        if balanced < lead_of_waiting(document) / 2 and explained:
            break
    assert balanced < lead_of_waiting(document) / 2
    assert explained, lead


@pytest.mark.noisy
def test_ectrans(whole_mpi_start):
    output, _ = record_two_ranks("ectrans-benchmark-dp",
                                 *"-t 159 -l 20 -f 2 -n 8 --vordiv --norms".split())
    assert float(re.search(r"max error combined[\s=]*(\S+)", output)[1]) < 1e-12
