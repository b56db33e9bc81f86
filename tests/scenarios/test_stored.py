"""Runs that earlier releases stored still open, whole. tests/stored/record made them."""

import json
import pathlib

import pytest

import stored
from harness import hookline, named, note_kinds, report, report_text

TRACED = [commit for commit in stored.COMMITS if commit != "a14587b"]

# What a release may word or judge anew.
FREE_KEYS = {"notes", "findings", "text", "advice", "sparkline"}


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


def reported_then(run):
    return json.loads(pathlib.Path(f"{run}.json").read_text())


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
    now = report("run")
    assert pathlib.Path("run/profile.db").read_bytes() == written, "its names would be lost"
    assert_is_the_job(now)
    assert not list(differences(reported_then("run"), now))


@pytest.mark.parametrize("commit", stored.COMMITS)
def test_records_merge_to_the_same_figures(commit):
    """The program and its libraries are gone, so only what needs no symbols is compared."""
    stored.unpack(commit)
    pathlib.Path("run/profile.db").unlink()
    then, now = reported_then("run"), report("run")
    assert_is_the_job(now)
    for *sections, key in (["run"], ["ranks"], ["regions"], ["efficiency"], ["mpi", "calls"],
                           ["mpi", "peers"], ["io", "files"], ["memory", "ranks"],
                           ["memory", "heap"], ["counters", "total"], ["openmp_threads"]):
        old, new = (then[sections[0]], now[sections[0]]) if sections else (then, now)
        assert not list(differences(old[key], new[key], key))
    for section, key in (("functions", "self_s"), ("waits", "wait_s"), ("hooks", "calls")):
        assert sum(row[key] for row in now[section]) == pytest.approx(
            sum(row[key] for row in then.get(section, [])))


@pytest.mark.parametrize("commit", stored.COMMITS)
def test_other_commands_take_the_profile_alone(commit):
    stored.unpack(commit)
    pathlib.Path("run/profile.db").rename("profile.db")
    for words in (["html", "-o", "page.html"], ["export", "--to", "pprof", "-o", "pprof"],
                  ["export", "--to", "drhook", "-o", "tables"], ["diff", "run"], ["merge"]):
        result = hookline(words[0], "profile.db", *words[1:])
        assert result.returncode == 0 and "damaged" not in result.stderr, result.stderr
    assert "relax" in report_text("profile.db", "--view", "tree")


@pytest.mark.parametrize("commit", TRACED)
def test_a_trace_is_whole_in_the_profile_and_in_its_file(commit):
    stored.unpack(commit)
    for _ in ("as stored", "merged again"):
        result = hookline("export", "run", "--to", "perfetto", "-o", "-")
        assert result.returncode == 0 and not result.stderr, result.stderr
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
