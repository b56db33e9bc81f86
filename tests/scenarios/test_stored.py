"""Runs that earlier releases stored still open, whole. tests/stored/record made them."""

import functools
import json
import pathlib

import pytest

import stored
from harness import hookline, named, note_kinds, report, report_text

TRACED = [commit for commit in stored.COMMITS if commit != "a14587b"]

# What a release may word, draw or judge anew.
FREE_KEYS = {"notes", "findings", "text", "advice", "sparkline", "meanwhile_caller"}

# Parts of the summary. The program and its libraries are gone, so a new merge has no symbols.
WITHOUT_SYMBOLS = ["run", "ranks", "regions", "efficiency", "mpi.calls", "mpi.peers", "io.files",
                   "memory.ranks", "memory.nodes", "counters.total", "openmp_threads"]
WITH_SYMBOLS = ["endings", "mpi.sites", "io.sites", "waits", "openmp", "memory.heap",
                "memory.jumps", "memory.stacks", "memory.faults"]


def differences(then, now, place=""):
    """All that was reported then must be reported now. Keys may have been added."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then.keys() - FREE_KEYS:
            yield from differences(then[key], now.get(key, "absent"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now)):
            yield from differences(*pair, f"{place}[{index}]")
    elif now != (pytest.approx(then, abs=1e-8) if isinstance(then, float) else then):
        yield f"{place}: {then!r:.200} is now {now!r:.200}"


def assert_same(then, now, parts):
    for part in parts:
        old, new = (functools.reduce(dict.get, part.split("."), whole) for whole in (then, now))
        assert old and not list(differences(old, new, part))


def reported_then(run):
    return json.loads(pathlib.Path(f"{run}.json").read_text())


def reported_of_the_job(commit):
    then = reported_then("run")
    if commit == "6094fd0":  # its report left out the events in Hookline's own code
        then["counters"]["total"]["page-faults"] = 20088
    return then


def assert_is_the_job(document):
    """The figures that follow from the source of stored_job.c."""
    assert {row["name"]: row["calls"] for row in document["regions"]} == {
        "step": 10, "solve": 10, "sweep": 20, "exchange": 10, "save": 10, "finish": 2}
    sends = named(document["mpi"]["calls"], "MPI_Send")
    assert (sends["calls"], sends["bytes"]) == (10, 8000)
    assert [(row["calls"], row["threads"]) for row in document["openmp"]] == [(10, 2)]
    assert {row["path"]: row["written_bytes"] for row in document["io"]["files"]} == {
        "/opt/example/field.0": 20480, "/opt/example/field.1": 20480}
    assert [row["peak_heap_bytes"] >> 22 for row in document["memory"]["heap"]] == [6, 6]
    crash = document["endings"][0]
    assert (crash["ranks"], crash["cause"], crash["regions"]) == ([1], "segfault", ["finish"])
    assert not [kind for kind in note_kinds(document) if "damage" in kind]


@pytest.mark.parametrize("commit", stored.COMMITS)
def test_a_profile_gives_what_its_writer_reported(commit):
    stored.unpack(commit)
    written = pathlib.Path("run/profile.db").read_bytes()
    then, now = reported_of_the_job(commit), report("run")
    assert pathlib.Path("run/profile.db").read_bytes() == written, "its names would be lost"
    assert_is_the_job(now)
    assert_same(then, now, WITHOUT_SYMBOLS + WITH_SYMBOLS)
    for name in ("main", "solve", "relax", "MPI_Wait"):
        assert not list(differences(named(then["functions"], name), named(now["functions"], name)))
    assert now["memory"]["peak"][0]["bytes"] == then["memory"]["peak"][0]["bytes"]
    assert not list(differences(then.get("hooks", []), now["hooks"]))


@pytest.mark.parametrize("commit", stored.COMMITS)
def test_records_merge_to_the_same_figures(commit):
    stored.unpack(commit)
    pathlib.Path("run/profile.db").unlink()
    then, now = reported_of_the_job(commit), report("run")
    assert_is_the_job(now)
    assert_same(then, now, WITHOUT_SYMBOLS)
    for section, key in (("functions", "self_s"), ("waits", "wait_s"), ("hooks", "calls")):
        assert sum(row[key] for row in now[section]) == pytest.approx(
            sum(row[key] for row in then.get(section, [])))


@pytest.mark.parametrize("commit", stored.COMMITS)
def test_other_commands_take_the_profile_alone(commit):
    stored.unpack(commit)
    pathlib.Path("run/profile.db").rename("profile.db")
    for words in (["html", "-o", "page.html"], ["export", "--to", "pprof", "-o", "pprof"],
                  ["export", "--to", "drhook", "-o", "tables"], ["diff", "--vs", "run"],
                  ["merge"]):
        result = hookline(words[0], "profile.db", *words[1:])
        assert result.returncode == 0 and "damaged" not in result.stderr, result.stderr
    assert "relax" in report_text("profile.db", "--view", "tree")


@pytest.mark.parametrize("commit", TRACED)
def test_a_trace_is_whole_in_the_profile_and_in_its_file(commit):
    stored.unpack(commit)
    for _ in ("as stored", "merged again"):
        result = hookline("export", "run", "--to", "perfetto", "-o", "-")
        assert result.returncode == 0 and "damaged" not in result.stderr, result.stderr
        names = [event.get("name") for event in json.loads(result.stdout)["traceEvents"]]
        assert (names.count("sweep"), names.count("MPI_Send")) == (20, 10)
        assert " and 10 messages" in report_text("run")
        pathlib.Path("run/profile.db").unlink()


@pytest.mark.parametrize("commit", TRACED)
def test_an_imported_profile_gives_what_its_writer_reported(commit):
    stored.unpack(commit)
    now = report("imported")
    assert named(now["regions"], "sweep")["calls"] == 20
    assert not list(differences(reported_then("imported"), now))
