"""What drhook.prof.N holds and where it goes, whatever the program does."""

import pathlib
import re
import signal

import pytest

from drhook import (assert_parsers_can_read, call_tree, calls, calls_over_threads, files, rows,
                    script, script_program, text)
from harness import MPIS, hookline, record, wait_until

TWO_RANKS = MPIS[1].launch(2)


def times(result):
    return [float(seconds) for seconds in re.findall(r"took (\S+)", result.stdout)]


@pytest.mark.noisy
def test_recursion_is_timed_once(build):
    spent = sum(times(script(build, "+M +R sleep +R sleep +R sleep -R -R -R -M", OPT="prof")))
    profile = rows()
    assert profile["R@1"].calls == 3
    assert profile["R@1"].self_s == profile["R@1"].total_s == pytest.approx(spent, rel=0.3)
    assert profile["M@1"].self_s < spent / 3


@pytest.mark.parametrize("words, expected", [
    ("+M team2:+K,-K team4:+K,-K team2:+K,-K", {"M@1": 1, "K@1": 3, "K@2": 3, "K@3": 1, "K@4": 1}),
    ("+M team4.2:+K,-K", {"M@1": 1, "K@3": 1}),
    ("team4: +M team4.2:+K,-K", {"M@1": 1, "K@3": 1}),
    ("team2.1:+K,-K +M", {"M@1": 1, "K@2": 1}),
])
def test_threads_keep_their_openmp_numbers(build, words, expected):
    script(build, words, OPT="prof", env={"OMP_NUM_THREADS": "4"})
    assert calls() == expected
    assert_parsers_can_read("drhook.prof.1")


def test_plain_pthreads_are_counted_apart(build):
    script(build, "+M pthread:+P,-P pthread:+P -M", OPT="prof")
    assert calls() == {"M@1": 1, "P@2": 2}


def test_a_forked_child_leaves_its_parents_profile_alone(build):
    result = script(build, "+M +A fork:-A,+C,spin,-C,-M -A -M", OPT="prof")
    assert "child 0" in result.stdout and "is left" not in result.stderr
    assert calls() == {"M@1": 1, "A@1": 1}


def test_a_child_can_be_forked_while_another_thread_checks_watch_points(build):
    assert script(build, "+M watch fork:+C,-C fork:+C,-C").stdout == "child 0\nchild 0\n"


@pytest.mark.parametrize("launch", [(), MPIS[1].launch(4)], ids=["serial", "ranks"])
def test_a_mismatched_leave_warns_once_with_both_names(build, launch):
    result = script(build, "+A +B -A +A +B -A +C -C", launch=launch, OPT="prof")
    (warning,) = [line for line in result.stderr.splitlines() if "is left" in line]
    assert "'A'" in warning and "'B'" in warning
    assert calls() == {"A@1": 2, "B@1": 2, "C@1": 1}


def test_only_strict_regions_abort_or_compare_names(build):
    assert script(build, "+Ab -Ax").stderr == ""
    assert "none is open" in script(build, "-A").stderr
    assert script(build, "+Ab -AB", STRICT_REGIONS=1).stderr == ""
    for words in "+Ab -Ax", "+Ax +Bb -Ax":
        assert "'Ax' is left" in script(build, words, STRICT_REGIONS=1,
                                        status=-signal.SIGABRT).stderr


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGTERM, signal.SIGKILL])
def test_the_profile_is_written_after_a_crash_or_a_kill(build, number):
    result = script(build, f"+M +A sleep raise:{number:d}", OPT="prof", status=-number)
    assert wait_until(pathlib.Path("drhook.prof.1").exists)
    assert calls() == {"M@1": 1, "A@1": 1}
    assert rows()["A@1"].self_s > 0.8 * times(result)[0]
    assert call_tree(result.stderr) == ([] if number == signal.SIGKILL else ["M", " A"])


def test_a_profile_on_request_is_completed_at_the_end(build):
    script(build, "+A -A save keep +B -B", OPT="prof")
    assert calls("early") == {"A@1": 1} and calls() == {"A@1": 1, "B@1": 1}


def test_a_run_is_exported(build):
    record(*TWO_RANKS, script_program(build), "+M", "team2:+K,sleep,-K", "-M")
    assert files() == ["run"]
    result = hookline("export", "--to", "drhook", "-o", "profiles", "run")
    assert result.returncode == 0, result.stderr
    for path in "profiles/drhook.prof.1", "profiles/drhook.prof.2":
        assert calls(path) == {"M@1": 1, "K@1": 1, "K@2": 1}
        assert rows(path)["M@1"].total_s >= rows(path)["K@1"].self_s >= 0.049
        assert_parsers_can_read(path)


@pytest.mark.parametrize("pattern, name", [("p", "p.1"), ("p%03d.txt", "p001.txt"),
                                           ("p%s%n", "p%s%n.1"), ("%n%d%s%d", "%n1%s%d")])
def test_the_file_name_is_no_format(build, pattern, name):
    script(build, "+M up", OPT="prof", PROFILE=pattern, env={"HOOKLINE": "0"})
    assert files() == [name]


@pytest.mark.parametrize("pattern", ["missing/p.%d", "taken.%d", "x" * 5000], ids=lambda p: p[:7])
def test_an_unwritable_path_gets_a_message_and_a_fallback(build, pattern):
    pathlib.Path("taken.1").mkdir()
    result = script(build, "+M up", OPT="prof", PROFILE=pattern, env={"HOOKLINE": "0"})
    assert result.stderr.count("cannot write") == 1
    assert files() == ["drhook.prof.1", "taken.1"] and calls() == {"M@1": 1}


def test_one_proc_and_a_least_percentage(build):
    script(build, "+M +A sleep sleep -A -M", launch=TWO_RANKS, OPT="prof", PROFILE_PROC=2,
           PROFILE_LIMIT=50.5, env={"HOOKLINE": "0"})
    assert files() == ["drhook.prof.2"] and calls("drhook.prof.2") == {"A@1": 1}


def test_cpuprof_leaves_out_waiting(build):
    script(build, "+W spin spin -W +S sleep sleep -S", OPT="wallprof,cpuprof")
    assert "Total CPU-time is" in text()
    assert rows()["W@1"].self_s > 0.05 > rows()["S@1"].self_s


def test_cpuprof_without_samples_says_that_it_gives_wall_time(build):
    result = script(build, "+W sleep -W", OPT="cpuprof", env={"HOOKLINE": "0"})
    assert "CPUPROF" in result.stderr
    assert "Wall-time is" in text() and rows()["W@1"].self_s >= 0.049


def test_call_paths(build):
    words = "+M +A +L -L -A +L -L -M"
    script(build, words, OPT="prof,callpath", CALLPATH_PACKED=1)
    assert set(calls()) == {"M@1", "M/A@1", "M/A/L@1", "M/L@1"}
    script(build, words, OPT="prof,callpath", CALLPATH_PACKED=1, CALLPATH_DEPTH=1)
    assert "A/L@1" in calls()
    script(build, words, OPT="prof,callpath", CALLPATH_INDENT=5)
    assert re.search(r"L@1\n( +)A\n\1 {5}M\n", text())


def test_keywords_that_change_the_rows(build):
    script(build, "+low -low team2:+K,-K", OPT="prof/trim/self/cluster")
    assert set(calls_over_threads()) == {"LOW", "K", "$drhook"}
    assert re.search(r"\*K@\d \[\d,2\]", text())
    script(build, "+low -low", OPT="cycles self noself none")
    assert calls() == {"low@1": 1}
