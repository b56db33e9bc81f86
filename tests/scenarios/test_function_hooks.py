"""Programs built with -finstrument-functions get exact counts and measured times."""

import re
import shlex

import pytest

from answers import calls, self_measured, tree_paths
from harness import LINKED, hookline, named, note_kinds, record, report, report_text, run, unwrapped

HOOKS = "-finstrument-functions"
C = ("hooks/calls.c", HOOKS, "-pthread")


def counts(document, section="hooks"):
    return {row["name"]: row["calls"] for row in document[section] if row["calls"]}


def callers_of(name):
    rows = report("run", "--view", "callers", "--function", name)["callers"]
    return {row["name"]: row["calls"] for row in rows if row["relation"] == "caller"}


def counted_paths():
    """Each path by its counted functions alone."""
    paths = tree_paths("run")
    counted = {path[-1] for path, row in paths.items() if row["calls"]}
    found = {}
    for path, row in paths.items():
        if row["calls"]:
            key = " ".join(name for name in path if name in counted)
            found[key] = found.get(key, 0) + row["calls"]
    return found


@pytest.mark.noisy
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_counts_and_times_by_function_and_path(build, compiler):
    truth = self_measured(record(build(*C, compiler=compiler), "nested"))
    document = report("run")
    expected = {"main": 1, "outer": 1, "inner": 2, "leaf": 8}
    assert counts(document) == counts(document, "functions") == expected
    assert calls(document) == {"phase": 1}
    outer, inner = (named(document["hooks"], name) for name in ("outer", "inner"))
    assert outer["total_s"] == pytest.approx(truth["outer"], rel=0.1)
    assert inner["total_s"] == pytest.approx(truth["inner"], rel=0.1)
    assert outer["self_s"] == pytest.approx(outer["total_s"] - inner["total_s"], abs=0.01)
    assert counted_paths() == {
        "main": 1, "main leaf": 1, "[phase]": 1, "[phase] main outer": 1,
        "[phase] main outer inner": 2, "[phase] main outer inner leaf": 2,
        "[phase] main outer leaf": 5}
    assert len(re.findall(r" outer$", report_text("run", "--view", "tree"), re.M)) == 1
    assert {"phase", "outer"} <= set(report_text("run", "--view", "regions").split())
    assert callers_of("leaf") == {"main": 1, "outer": 5, "inner": 2}


def test_a_linked_program_reads_the_variables(build):
    program = build(*C, "-Wl,--no-as-needed", *LINKED)
    assert run(program, "tiny").returncode == 0
    env = {"HOOKLINE": "1", "HOOKLINE_OUTPUT": "run", "HOOKLINE_INCLUDE": "l*, out?r"}
    assert run(program, "nested", env=env).returncode == 0
    assert counts(report("run")) == {"outer": 1, "leaf": 8}


def test_an_excluded_functions_time_goes_to_its_caller(build):
    result = record("--exclude", "in*", "--exclude", "leaf,nothing*", build(*C), "nested")
    document = report("run")
    assert counts(document) == counts(document, "functions") == {"main": 1, "outer": 1}
    outer = named(document["hooks"], "outer")
    assert outer["self_s"] == pytest.approx(outer["total_s"], abs=1e-6)
    assert re.findall(r"(--\w+ \S+) matches no", unwrapped(result.stderr)) == ["--exclude nothing*"]


def test_an_empty_list_of_patterns_is_refused():
    result = hookline("run", "--include", ",", "true")
    assert result.returncode == 125
    assert "--include takes shell patterns" in result.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_recursion_jumps_threads_fork_and_exit_leave_the_tree_right(build, compiler):
    truth = self_measured(record(build(*C, compiler=compiler), "irregular"))
    document = report("run")
    assert counted_paths() == {
        "main": 1, "main ping": 1, "main ping pong": 50, "main ping pong ping": 50,
        "main ping leaf": 1, "main descend": 1, "main descend descend": 50000,
        "main catcher": 100, "main catcher jumper": 100, "main catcher jumper jumper": 300,
        "main catcher after": 100, "worker": 2, "worker leaf": 2000, "worker quit_thread": 2,
        "main quit": 1}
    total = {row["name"]: row["total_s"] for row in document["hooks"]}
    assert total["jumper"] < total["catcher"] and total["pong"] < total["ping"]
    assert total["main"] > total["quit"] > 0.99 * truth["quit"]
    assert not {"unbalanced-region", "open-region"} & set(note_kinds(document))
    child, = document["other_processes"]
    assert counts(report("run", "--pid", str(child["pid"]))) == {"after": 1}


@pytest.mark.parametrize("compiler, flag", [("g++", HOOKS), ("clang++", HOOKS),
                                            ("clang++", f"{HOOKS}-after-inlining")])
def test_exceptions_leave_the_tree_right(build, compiler, flag):
    record(build("hooks/throws.cpp", flag, "-pthread", compiler=compiler))
    inlined = {"main catcher middle": 100, "main catcher middle thrower": 100}
    assert {path: count for path, count in counted_paths().items() if "catcher" in path} == {
        "main catcher": 100, "main catcher after": 100,
        **(inlined if flag == HOOKS else {"main catcher thrower": 100})}
    assert callers_of("after") == {"catcher": 100}


def test_handlers_that_interrupt_hooks_are_counted(build):
    truth = self_measured(record(build(*C), "signals"))
    assert counts(report("run")) == {"main": 1, "leaf": truth["leaf"], "handler": truth["handler"],
                                     "in_handler": truth["handler"]}


def test_openmp_workers_count_beneath_their_starter(build):
    record(build(*C, "-fopenmp"), "openmp")
    # A parallel region's body has the name of its function.
    assert counted_paths() == {"main": 1, "main leaf": 1, "main main ping": 1000,
                               "main main ping leaf": 1000}


def test_a_library_that_takes_anothers_place_keeps_its_own_names(build):
    plugins = [build("hooks/plugin.c", HOOKS, "-shared", "-fPIC", f"-DNAME={name}")
               for name in ("first", "other")]
    record(build(*C), "plugins", *plugins)
    assert counts(report("run")) == {"main": 1, "first": 1, "other": 1}


def test_a_function_whose_address_is_a_stubs_keeps_its_name(build):
    library = build("hooks/plugin.c", HOOKS, "-shared", "-fPIC", "-DNAME=first")
    record(build("hooks/stub_user.c", HOOKS, "-fno-pie", "-no-pie", library))
    assert counted_paths() == {"main": 1, "main first": 1}


def test_another_tools_hooks_still_get_their_calls(build):
    tool = build("hooks/other_tool.c", "-shared", "-fPIC")
    assert record(build(*C, "-Wl,--no-as-needed", tool), "nothing").stdout == "in\nout\n"


def test_a_program_built_with_pg_too_is_counted_once(build):
    record(build(*C, "-pg"), "nested")
    found = counts(report("run"), "functions")
    assert [found[name] for name in ("main", "outer", "inner", "leaf")] == [1, 1, 2, 8]


def test_paused_calls_and_time_are_left_out(build):
    truth = self_measured(record(build(*C), "paused"))
    document = report("run")
    assert counts(document) == {"main": 1, "leaf": 2}
    lifetime = document["run"]["wall_s"] + truth["paused"]
    assert named(document["hooks"], "main")["total_s"] < lifetime - 0.9 * truth["paused"]


def test_a_traceback_lists_no_open_regions(build):
    assert "region" not in record(build(*C), "crash", status=-6).stderr.lower()
    assert counts(report("run")) == {"main": 1}


@pytest.mark.noisy
@pytest.mark.parametrize("source, words, tiny", [
    ("hooks/calls.c", ["tiny"], [1000000]), ("hooks/throws.cpp", [], [200000] * 3),
    ("hooks/kernels.f90", [], [200000])])
def test_tiny_functions_stay_counted_and_the_printed_flag_leaves_them_out(build, source, words,
                                                                          tiny):
    record(build(source, HOOKS, "-pthread"), *words)
    before = report("run")
    untimed = [row for row in before["hooks"] if row["untimed_calls"]]
    assert [row["calls"] for row in untimed] == tiny
    assert "tiny-functions" in note_kinds(before)
    shown = report_text("run", "--view", "hooks")
    assert shown.count("(tiny: not timed)") == len(tiny)
    flag, = shlex.split(re.search(r"-finstrument-functions-exclude.*", shown).group())
    rebuilt = build(source, HOOKS, "-pthread", flag)
    assert hookline("run", "-o", "again", rebuilt, *words).returncode == 0
    assert set(counts(report("again"))) == set(counts(before)) - {row["name"] for row in untimed}
