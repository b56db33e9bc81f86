"""Dr.Hook's variables do what docs/drhook.md says."""

import re
import resource
import signal

import pytest

from drhook import call_tree, calls, files, script, script_program, timeline
from harness import HOOKLINE, MPIS, record

TWO_RANKS = MPIS[1].launch(2)
RUN = (HOOKLINE, "run", "-o", "run")


def state(build, words="+M state", **options):
    return dict(re.findall(r"(\w+):\s+(\S+)", script(build, words, **options).stdout))


def caught(build, **options):
    mask = int(state(build, **options)["SigCgt"], 16)
    return {number for number in range(1, 32) if mask >> (number - 1) & 1}


def test_on_alone_prints_nothing_and_leaves_no_files(build):
    result = script(build, "+M team2:+K,-K -M", NOT_MPI=1, ASSERT_MPI_INITIALIZED=1,
                    HARAKIRI_TIMEOUT=5, launch=TWO_RANKS)
    assert (result.stdout, result.stderr, files()) == ("", "", [])


@pytest.mark.parametrize("silent, lines", [(0, 1), (1, 0)])
def test_a_profile_prints_at_most_one_line_at_the_start(build, silent, lines):
    result = script(build, "+M -M", launch=TWO_RANKS, OPT="prof", SILENT=silent)
    start, _ = result.stderr.split("Writing profiling information of proc#1")
    assert len(start.splitlines()) <= lines


@pytest.mark.parametrize("switch, options", [("0", {}), ("0", {"INIT_SIGNALS": 0}),
                                             ("1", {"INIT_SIGNALS": 0}),
                                             ("1", {"IGNORE_SIGNALS": -1})])
def test_nothing_is_touched(build, switch, options):
    result = script(build, "state +M divide state -M", env={"DR_HOOK": switch}, **options)
    lines = result.stdout.splitlines()
    assert lines[:4] == lines[4:] and (result.stderr, files()) == ("", [])


def test_off_holds_under_hookline_run(build):
    script(build, "+M divide -M", launch=RUN, env={"DR_HOOK": "0"}, OPT="prof")
    assert files() == ["run"]


def test_variables_may_be_set_from_inside(build):
    script(build, "DR_HOOK=1 DR_HOOK_OPT=prof DR_HOOK_PROFILE=p +M", env={"DR_HOOK": "0"})
    assert calls("p.1") == {"M@1": 1}


@pytest.mark.parametrize("launch", [(), RUN], ids=["linked", "run"])
@pytest.mark.parametrize("words", ["+M divide", "+M team2.1:invalid", "team2: +M team2.1:overflow",
                                   "+M pthread:divide", "team2.1:+K,-K +M divide"])
def test_traps_reach_every_thread(build, words, launch):
    result = script(build, words, launch=launch, env={"OMP_NUM_THREADS": "2"},
                    status=-signal.SIGFPE)
    assert "Received signal#8" in result.stderr


def test_a_worker_outside_the_default_team_gets_traps_at_its_first_hook(build):
    result = script(build, "team3: +M team3.2:+K,divide", status=-signal.SIGFPE)
    assert call_tree(result.stderr) == ["M", " K"]


@pytest.mark.parametrize("words", ["+M untrap team2.1:+K,divide,-K -M",
                                   "+M team2.1:untrap,+K,divide,-K -M"])
def test_traps_that_the_program_turned_off_stay_off(build, words):
    assert script(build, words).stderr == ""


def test_a_workers_tree_starts_at_the_main_thread_whichever_came_first(build):
    assert call_tree(script(build, "team2.1:+K,-K +M team2.1:+K,tree").stderr) == ["M", " K"]


def test_hookline_run_sets_no_traps_by_itself(build):
    assert "took" in record(script_program(build), "+M", "divide", "team2:invalid", "sleep").stdout


@pytest.mark.parametrize("variable, harmless, fatal", [
    ("TRAPFPE_INVALID", "invalid", "divide"), ("TRAPFPE_DIVBYZERO", "divide", "overflow"),
    ("TRAPFPE_OVERFLOW", "overflow", "invalid")])
def test_each_trap_can_be_turned_off(build, variable, harmless, fatal):
    result = script(build, f"+M {harmless} state {fatal}", status=-signal.SIGFPE, **{variable: 0})
    assert "Threads" in result.stdout


@pytest.mark.parametrize("options", [{"TRAPFPE": 0}, {"IGNORE_SIGNALS": 8}])
def test_all_traps_can_be_turned_off(build, options):
    assert script(build, "+M divide invalid overflow", **options).stderr == ""


def test_lists_of_signals(build):
    usual = caught(build, IGNORE_SIGNALS=0)
    assert usual >= {2, 3, 4, 5, 6, 7, 8, 11, 15, 16, 24, 25, 31}
    assert caught(build, IGNORE_SIGNALS="11, 15") == usual - {11, 15}
    assert caught(build, RESTORE_DEFAULT_SIGNALS=15, CATCH_SIGNALS="15/26") == usual - {15} | {26}
    assert call_tree(script(build, "+M raise:26", CATCH_SIGNALS=26, status=-26).stderr) == ["M"]


@pytest.mark.parametrize("options, handled", [
    ({}, True), ({"OPT": "noprop"}, False), ({"RESTORE_DEFAULT_SIGNALS": 15}, False),
    ({"RESTORE_DEFAULT_SIGNALS": 15, "IGNORE_SIGNALS": 15}, True)])
def test_an_earlier_handler(build, options, handled):
    result = script(build, "handle +M raise:15", status=9 if handled else -15, **options)
    assert ("handled" in result.stdout) == handled


def test_core_dumps(build):
    if resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
        pytest.skip("the hard limit forbids core dumps")
    assert [state(build, ALLOW_COREDUMP=proc)["Core"] for proc in (0, 1, 2, -1)] == list("0101")


def test_a_chosen_signal_aborts(build):
    result = script(build, "+M raise:10", launch=("prlimit", "--core=0"), GENCORE=1,
                    GENCORE_SIGNAL=10, status=-signal.SIGABRT)
    assert call_tree(result.stderr) == ["M"]


@pytest.mark.parametrize("lock, trees", [(1, 1), (0, 2)])
def test_ranks_that_fail_alike(build, lock, trees):
    # The shell keeps the launcher from killing one rank when the other has died.
    launch = (*TWO_RANKS, "sh", "-c", '"$@"; true', "sh")
    result = script(build, "+M segv", launch=launch, USE_LOCKFILE=lock)
    assert call_tree(result.stderr) == ["M"] * trees and files() == []


def test_files_of_proc_are_added_to_a_crash(build):
    log = script(build, "+M team2.1:+K,segv", DUMP_MAPS=1, DUMP_SMAPS=1, DUMP_MEMINFO=1,
                 DUMP_BUDDYINFO=1, status=-signal.SIGSEGV).stderr
    assert call_tree(log) == ["M", " K"]
    assert log.count("[stack]") == 2 and "MemTotal:" in log and "Node 0, zone" in log


@pytest.mark.parametrize("keyword, fields", [
    ("none", ""), ("count", "st"), ("wall", "st wall"), ("cpu", "st cpu"), ("times", "st wall cpu"),
    ("hwm", "st hwm"), ("stk", "st stack/max"), ("rss", "st rss/max"), ("pag", "st pag"),
    ("mem", "st hwm rss/max stack/max"), ("all", "st hwm rss/max stack/max pag wall cpu")])
def test_keywords_add_fields_to_the_call_tree(build, keyword, fields):
    log = script(build, "+M tree", OPT=keyword).stderr
    assert re.findall(r",([\w/]+)=", log) == fields.split()
    assert call_tree(log) == ["M"] and files() == []


def test_hooks_can_be_logged(build):
    result = script(build, "+M team2:+K,-K -M", FUNCENTER=2, FUNCEXIT=2)
    assert re.fullmatch(r"<e> 1 2 K \d+ \d+\n<x> 1 2 K \d+ \d+\n", result.stdout)
    assert call_tree(script(build, "+M +A", OPT="callpath", CALLTRACE=1).stderr) == ["M", "M", " A"]


@pytest.mark.parametrize("options, jumps", [
    ({}, ["A"]), ({"TIMELINE_THREAD": 2}, ["K"]), ({"TIMELINE_MB": 100}, []),
    ({"TIMELINE_FREQ": 1000}, [])])
def test_the_timeline_prints_only_jumps(build, options, jumps):
    result = script(build, "+M team2.1:+K,grow,-K +A -A -M", TIMELINE=1,
                    **{"TIMELINE_FREQ": 1, "TIMELINE_MB": 6, **options})
    assert [name for _, name in timeline(result.stdout)] == ["#PROGRAM BEGIN", *jumps,
                                                             "#PROGRAM END"]


def test_the_timeline_of_one_proc_with_labels_on_standard_error(build):
    result = script(build, "+M -M", launch=TWO_RANKS, TIMELINE=2, TIMELINE_FORMAT=0,
                    TIMELINE_UNITNO=0)
    assert re.findall(r"EC_DRHOOK:[^:]*:(\d).* wall=.* rss=", result.stderr) == ["2", "2"]
    assert result.stdout == ""


def test_settings_are_listed_on_request(build):
    log = script(build, "+M", launch=TWO_RANKS, SHOW_PROCESS_OPTIONS=2, OPT="count,hwm").stderr
    assert log.count('DR_HOOK_OPT="CALLS,HEAP"') == 1 and "proc#1" not in log


def test_all_that_is_ignored_or_unreadable_takes_one_line(build):
    result = script(build, "+M -M", launch=TWO_RANKS, OPT="foo", TIMELINE="yes",
                    CATCH_SIGNALS="term", HASHBITS=12, NVTX=1, env={"DR_HACK": "1"})
    (line,) = result.stderr.splitlines()
    for word in "foo _TIMELINE _CATCH_SIGNALS _HASHBITS _NVTX DR_HACK".split():
        assert word in line
