"""`hookline diff` says what changed, in seconds, and what it cannot know."""

import math
import os
import pathlib
import re
import statistics
import subprocess

import pytest

from comparing import compared, counted, diff, refusal, timed, total, warning_kinds
from call_graphs import imported, written
from harness import ENVIRONMENT, LINKED, MPIS, hookline, named, require, unwrapped

SOURCE = "compared/serial.c"


def recorded(run, *command):
    result = hookline("run", "--quiet", "--rate", "500", "-o", run, *command, env=ENVIRONMENT,
                      cwd=run.parent)
    assert result.returncode == 0, result.stderr
    return run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def base(build, folder):
    return recorded(folder / "base", build(SOURCE, "-O1", *LINKED), 0.2, 0.3, 0.05, 0, 1)


@pytest.fixture(scope="module")
def rebuilt(build, folder):
    """Another build, without `setup`, with more time beneath `second`, and with more steps."""
    return recorded(folder / "rebuilt", build(SOURCE, "-O0", *LINKED), 0.2, 0, 0.2, 0, 5)


@pytest.mark.noisy
def test_a_routine_whose_share_grew_has_not_changed(base, rebuilt):
    document = compared(base, "--vs", rebuilt, "--metric", "cpu")
    kernel, setup = (named(document["functions"], name) for name in ("kernel", "setup"))
    assert not kernel["self_s"]["changed"] and kernel["only_in"] is None
    assert kernel["self_s"]["new"] == pytest.approx(0.2, abs=0.05)
    assert setup["self_s"]["changed"]
    assert setup["self_s"]["delta"] == pytest.approx(-0.3, abs=0.06)
    assert document["functions"][0] is setup
    assert document["verdict"] == "better" and "setup" in document["lead"][1]


@pytest.mark.noisy
def test_only_the_path_that_changed_is_named(base, rebuilt):
    paths = compared(base, "--vs", rebuilt)["paths"]
    changed = [path["name"] for path in paths if path.get("time_s", {}).get("changed")]
    assert [name for name in changed if name.startswith("shared")] == ["shared < second < main"]
    assert "shared < second < main" in diff(base, "--vs", rebuilt)


@pytest.mark.noisy
def test_inlining_is_no_change(build, base, scratch):
    program = build(SOURCE, "-O1", "-g0", "-Dnoipa=always_inline", *LINKED)
    inlined = recorded(scratch / "inlined", program, 0.2, 0.3, 0.05, 0, 1)
    functions = compared(base, "--vs", inlined)["functions"]
    assert {"kernel", "setup"} <= set(named(functions, "main")["inlined"])
    assert not [row["name"] for row in functions if row.get("work_s", {}).get("changed")]


def test_calls_bytes_and_memory_have_an_owner(base, rebuilt):
    document = compared(base, "--vs", rebuilt)
    keep, step = named(document["functions"], "keep"), named(document["regions"], "step")
    assert [step["calls"][side] for side in ("base", "new")] == [1, 5]
    for row in keep, step:
        assert row["io_bytes"]["delta"] == 4000
        assert row["heap_peak_bytes"]["delta"] == pytest.approx(32e6, rel=0.02)
    assert total(document, "peak_memory_bytes")["delta"] == pytest.approx(32e6, rel=0.15)


@pytest.mark.parametrize("words, culprit", [
    (("--metric", "memory"), "keep"), (("--metric", "io-bytes"), "keep"),
    (("--region", "step", "--metric", "calls"), "step")])
def test_the_gate_names_the_owner(base, rebuilt, words, culprit):
    gate = compared(base, "--vs", rebuilt, "--fail-above", "5", *words, status=1)["gate"]
    assert gate["responsible"] == culprit


def test_single_runs_say_what_is_unknown_and_what_differs(base, rebuilt):
    document = compared(base, "--vs", rebuilt)
    assert not document["noise"]["known"] and not warning_kinds(document)
    assert total(document, "wall_s")["margin"] is None and total(document, "work_s")["margin"] > 0
    assert [row["what"] for row in document["differences"]] == ["command", "build"]
    text = diff(base, "--vs", rebuilt)
    assert "run-to-run noise is unknown" in unwrapped(text)
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.noisy
def test_waiting_is_told_from_work_and_ranks_may_differ(build, scratch):
    require(MPIS[0].launcher)
    program = build("compared/ranks.c", "-O1", mpi=MPIS[0])
    one, two, late = (recorded(scratch / name, *MPIS[0].launch(ranks), program, sleep_s)
                      for name, ranks, sleep_s in [("one", 1, 0), ("two", 2, 0), ("late", 2, 1)])
    document = compared(two, "--vs", late, "--fail-above", "5", status=1)
    assert "rank 1 waits longer for rank 0" in " ".join(document["lead"])
    assert document["gate"]["responsible"] == "doze"
    assert not named(document["functions"], "relax")["work_s"]["changed"]
    assert named(document["waits"], "MPI_Allreduce < main")["wait_s"]["changed"]

    document = compared(one, "--vs", two)
    assert {"what": "ranks", "base": "1", "new": "2"} in document["differences"]
    assert named(document["functions"], "relax")["work_s"]["percent"] == pytest.approx(-50, abs=15)


def test_a_script_is_judged_whole(build, scratch):
    step = f"{build(SOURCE, '-O1', *LINKED)} %s 0 0 0 0"
    script = recorded(scratch / "script", "sh", "-c", f"{step % 0.2}; {step % 0.05}")
    document = compared(script, "--vs", script)
    assert document["judged"]["key"] == "command_s" and "other-processes" in warning_kinds(document)


def test_repeated_runs_give_students_interval():
    sides = [10.0, 10.4, 9.6], [8.0, 8.4, 7.6]
    base, new = ([timed(f"run{seconds}", SOLVE=seconds, OUTPUT=2) for seconds in side]
                 for side in sides)
    document = compared(*base, "--vs", *new)
    margin = 2.776 * statistics.stdev(sides[0]) * math.sqrt(2 / 3)
    for change in document["judged"], named(document["regions"], "SOLVE")["self_s"]:
        assert (change["delta"], change["margin"]) == pytest.approx((-2, margin), rel=0.01)
    assert not named(document["regions"], "OUTPUT")["self_s"]["changed"]
    assert document["noise"]["known"] and document["lead"][0].startswith("The run got faster")
    assert "SOLVE" in document["lead"][1]


def test_a_run_given_twice_is_no_repeat(base, rebuilt):
    document = compared(base, base, "--vs", rebuilt)
    assert not document["noise"]["known"] and warning_kinds(document) == {"same-run"}


def test_unrelated_programs_get_a_warning():
    ocean, fuel = timed("ocean", "./ocean", TIDES=3), timed("fuel", "./fuel", BURN=2)
    assert "unrelated programs" in unwrapped(diff(ocean, "--vs", fuel))
    assert not warning_kinds(compared(ocean, "--vs", timed("renamed", "./ocean2", TIDES=2)))


def test_libc_does_not_make_programs_related():
    runs = [imported(written("counts", f"cmd: ./{name}\nevents: Ir\nob=/lib/libc.so.6\nfn=malloc\n"
                                       f"1 500\nob=/bin/{name}\nfn={name}\n1 500\n"), into=name)
            for name in ("ocean", "fuel")]
    assert "unrelated" in warning_kinds(compared(runs[0], "--vs", runs[1]))


def test_drhooks_wall_time_is_not_set_against_a_recorded_one(base):
    document = compared(timed("old", solve=0.2), "--vs", base)
    assert document["judged"]["key"] == "regions_s" and "unlike-tools" in warning_kinds(document)


@pytest.mark.noisy
def test_a_busy_machine_is_named(build, scratch):
    program = build(SOURCE, "-O1", *LINKED)
    bound = "taskset", "-c", str(min(os.sched_getaffinity(0))), str(program)
    calm = recorded(scratch / "calm", program, 0.1, 0, 0, 0, 0)
    rivals = [subprocess.Popen([*bound, "1", "0", "0", "0", "0"]) for _ in range(5)]
    try:
        busy = recorded(scratch / "busy", *bound, 0.1, 0, 0, 0, 0)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    document = compared(calm, "--vs", busy)
    assert "without a free core: the new side" in document["lead"][1]
    assert "in " + str(busy) in document["noise"]["text"]


@pytest.mark.parametrize("name, start", [("d.json", "{"), ("d.md", "### "), ("d.log", "The run")])
def test_the_name_of_the_output_chooses_the_format(name, start):
    diff(timed("a", SOLVE=1), "--vs", timed("b", SOLVE=2), "-o", name)
    assert pathlib.Path(name).read_text().startswith(start)


def test_what_a_side_lacks_is_absent():
    document = compared(counted("a", work=100), "--vs", counted("b", work=90))
    assert document["judged"]["key"] == "Ir" and document["judged"]["delta"] == -10
    wall = total(document, "wall_s")
    assert [wall[key] for key in ("base", "new", "delta", "changed")] == [None, None, None, False]


def test_names_stay_text_in_markdown():
    name = "operator|<b>*x*[a]`@c"
    text = diff(timed("a", **{name: 1}), "--vs", timed("b", **{name: 2}), "--format", "markdown")
    assert r"operator\|\<b\>\*x\*\[a\]\`@&#8203;c" in text and "<b>" not in text
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {8}


@pytest.mark.parametrize("words, cause", [
    ("a b", "both sides of one --vs"), ("a --vs", "both sides of one --vs"),
    ("a --vs missing", "cannot open the run missing"), ("a --vs b --format pdf", "not 'pdf'"),
    ("a --vs b --region SOLV", "no region 'SOLV'"), ("a --vs b --metric Ir", "--metric takes wall"),
    ("a --vs b --fail-above 2,5", "takes a percentage")])
def test_mistakes_are_named(words, cause):
    timed("a", SOLVE=1)
    timed("b", SOLVE=2)
    assert cause in refusal(*words.split())
