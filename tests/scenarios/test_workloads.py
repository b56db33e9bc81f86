"""Debian's optimised, stripped LAMMPS and ecTrans give their results and whole stacks."""

import re

import pytest

from harness import MPIS, ROOT, record, report, require

pytestmark = pytest.mark.slow


def record_two_ranks(program, *words):
    require(MPIS[0].launcher)
    require(program)
    result = record(*MPIS[0].launch(2), program, *words, timeout=600)
    summary = result.stderr[result.stderr.index(f"{program}: exit 0, 2 ranks"):].splitlines()
    assert len(summary) <= 32 and max(map(len, summary)) <= 100
    document = report("run")
    assert document["run"]["complete_stacks"] >= 0.99
    assert not [note for note in document["notes"] if note["loud"]]
    return result.stdout, document


def test_lammps():
    output, document = record_two_ranks("lmp", "-in", ROOT / "tests/workloads/in.slab",
                                        "-log", "none")
    assert "RESULT atoms 28672 etotal -5.654367" in output
    # On a busy machine, the spinning of a rank that waits can outweigh any real work.
    top = next(row for row in document["functions"] if "liblammps" in (row["module"] or ""))
    assert (top["name"], top["slowest_rank"]) == ("LAMMPS_NS::PairLJCut::compute", 0)
    assert report("run", "--rank", "0")["functions"][0]["name"] == top["name"]
    assert document["run"]["recording_bytes"] < 16 * 2**20


def test_ectrans():
    output, _ = record_two_ranks("ectrans-benchmark-dp",
                                 *"-t 159 -l 20 -f 2 -n 8 --vordiv --norms".split())
    assert float(re.search(r"max error combined[\s=]*(\S+)", output)[1]) < 1e-12
