"""Very short regions are timed on a subset of their calls, and say so."""

import signal
from statistics import median

import pytest

from answers import calls, self_measured
from harness import LINKED, hookline, named, note_kinds, record, report, report_text

ROUNDS = 200000
PARTS = 100


@pytest.fixture
def program(build):
    return build("measured/brief_regions.c", "-fopenmp", *LINKED)


def assert_times_add_up(regions):
    loop, pair, even, uneven = (named(regions, name) for name in ("loop", "pair", "even", "uneven"))
    assert all(0 <= row["self_s"] <= row["total_s"] + 1e-6 < 60 for row in regions)
    assert pair["self_s"] + even["total_s"] + uneven["total_s"] == pytest.approx(pair["total_s"],
                                                                                 abs=1e-6)
    assert loop["self_s"] + pair["total_s"] == pytest.approx(loop["total_s"], abs=1e-6)


@pytest.mark.noisy
def test_estimates_add_up_and_are_marked(program):
    record(program, "rhythm")
    document = report("run")
    assert calls(document).items() >= {"loop": PARTS, "pair": ROUNDS, "even": ROUNDS,
                                       "uneven": ROUNDS, "longer": 200}.items()
    regions = document["regions"]
    assert_times_add_up(regions)
    assert 0 < named(regions, "even")["timed_share"] < 1
    tree = report("run", "--view", "tree", "--all")["tree"]
    even, uneven = (median(row["self_s"] for row in tree
                           if row["name"] == name and row["timed_share"] < 0.5)
                    for name in ("even", "uneven"))
    assert 0.65 < uneven / even < 1.7  # in step with the rhythm, it would be 0.5 or 2.5
    for view in ("regions", "timers", "tree"):
        rows = report("run", "--view", view, "--all")[view]
        partly_timed = {row["name"] for row in rows if 0 < (row["timed_share"] or 0) < 1}
        assert partly_timed - {"pair"} == {"even", "uneven"}
        assert {row["name"] for row in rows if row["self_estimated"]} - {"loop"} == {
            "pair", "even", "uneven"}
        assert "% timed)" in report_text("run", "--view", view, "--all")
    assert "% timed)" in report_text("run")
    assert "estimated-regions" in note_kinds(document)
    assert "is estimated" in hookline("export", "run", "--to", "drhook", "-o", "out").stderr


@pytest.mark.parametrize("words", [["--time-every-call"],
                                   ["env", "DR_HOOK=1", "DR_HOOK_OPT=prof"]])
def test_every_call_is_timed_on_request(program, words):
    record(*words, program, "rhythm")
    document = report("run")
    assert {(row["timed_share"], row["self_estimated"]) for row in document["regions"]} == {
        (1, False)}
    assert "estimated-regions" not in note_kinds(document)


@pytest.mark.noisy
def test_a_rare_long_call_keeps_its_time(program):
    truth = self_measured(record(program, "rarely-long"))
    regions = report("run")["regions"]
    for name in ("computes", "sleeps"):
        assert 0.95 * truth[name] < named(regions, name)["self_s"] < truth[name] + 0.05


@pytest.mark.parametrize("how", ["paused", "team"])
def test_counts_and_sums_hold(program, how):
    record(program, how)
    document = report("run")
    assert calls(document).items() >= dict.fromkeys(("pair", "even", "uneven"), 2 * ROUNDS).items()
    assert_times_add_up(document["regions"])


def test_a_crash_names_the_untimed_regions_in_order(program):
    assert "loop > pair > fatal" in record(program, "crash", status=-signal.SIGABRT).stderr
    assert calls(report("run"))["fatal"] == ROUNDS + 1
