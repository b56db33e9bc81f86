"""Every way of calling Dr.Hook, against Hookline alone."""

import pathlib
import re
import signal

import pytest

from drhook import call_tree, calls, files, hooked, rows, text, timeline
from harness import BUILD, LINKED

pytestmark = pytest.mark.runtime

SOURCES = (BUILD / "include" / "yomhook.f90", BUILD / "include" / "dr_hook_watch_mod.f90")


@pytest.fixture(params=["dp", "sp"])
def old_style(request, build):
    return build("drhook/old_style.f90", f"-I{BUILD}/include/parkind_{request.param}", *LINKED)


@pytest.fixture(params=["library", "sources"])
def interfaces(request, build):
    own_modules = ("-O0", *SOURCES) if request.param == "sources" else ("-O0",)
    return build("drhook/interfaces.f90", *own_modules, "-fopenmp", *LINKED)


@pytest.fixture(params=["gcc", "g++"])
def macros(request, build):
    return build("drhook/macros.c", "-Wall", "-Wextra", "-Werror", *LINKED, compiler=request.param)


@pytest.mark.noisy
def test_an_old_style_routine_has_its_known_time_and_its_jump(old_style, request):
    pathlib.Path("dir").mkdir()
    result = hooked(old_style, OPT="prof", PROFILE="dir/drhook.prof.%d", TIMELINE=1,
                    TIMELINE_FREQ=1, TIMELINE_MB=16)
    assert f"BYTES {8 if 'dp' in request.node.callspec.id else 4}" in result.stdout
    assert calls("dir/drhook.prof.1") == {"MODEL@1": 1, "CONVECT@1": 1000, "SETUP@1": 1}
    profile = rows("dir/drhook.prof.1")
    known_s = float(re.search(r"CONVECT +(\S+)", result.stdout)[1])
    assert profile["CONVECT@1"].self_s == pytest.approx(known_s, rel=0.3)
    assert profile["MODEL@1"].total_s >= profile["CONVECT@1"].total_s
    assert timeline(result.stdout) == [("B", "#PROGRAM BEGIN"), ("<", "SETUP"),
                                       ("E", "#PROGRAM END")]


@pytest.mark.each_compiler
def test_an_old_style_routine_is_in_the_call_tree_of_a_crash(old_style):
    result = hooked(old_style, "crash", status=-signal.SIGSEGV)
    assert call_tree(result.stderr) == ["MODEL", " SETUP"]
    assert "Received signal#11 (SIGSEGV)" in result.stderr
    assert "old_style.f90:32" in result.stderr
    assert files() == []


def test_every_specific_is_counted(interfaces):
    result = hooked(interfaces, "specifics", OPT="prof", env={"OMP_NUM_THREADS": "3"})
    threads = {"DEFAULT8": 1, "DEFAULT4": 1, "FILE": 1, "SIZE": 1, "FILE_SIZE": 1, "MULTI": 2,
               "MULTI_FILE": 3, "MULTI_SIZE": 3, "MULTI_FILE_SIZE": 3}
    assert calls() == {"OUTER@1": 1, "BUILT1@1": 1, "BUILT2@1": 2,
                       **{f"{name}@{n + 1}": 3 for name in threads for n in range(threads[name])}}
    assert {row.file for row in rows().values()} == {None, "one.F90", "two.F90", "three.F90",
                                                     "four.F90"}
    assert re.search(r" SIZE@1\n +\(6,000; [\d,]+; 2,000; 1,000; 3,000\)", text())
    assert call_tree(result.stderr) == ["OUTER", "OUTER"]
    assert "is left" not in result.stderr
    hooked(interfaces, "specifics", OPT="prof,nosize")
    assert "MinSize" not in text() and "6,000" not in text()


@pytest.mark.parametrize("switch", ["", "0", "off"])
def test_hooks_without_their_test_are_harmless_when_off(interfaces, switch):
    result = hooked(interfaces, "specifics", OPT="prof", env={"DR_HOOK": switch})
    assert (result.stdout, result.stderr, files()) == ("F\n", "", [])


def changes(result):
    return re.findall(r"Watch point '(\w+)' has changed, as seen at '(\w+)'(?:; it is now (.*))?",
                      result.stderr)


def test_watch_points_of_every_type(interfaces):
    values = {"TEXT": "new", "L": "T", "LS": "F T", "I4": "1", "I4S": "0 3", "I8": "2",
              "I8S": "0 4", "R4": "0.5", "R4S": "0 2.5", "R8": "1.5", "R8S": "0 3.5", "HIDDEN": ""}
    assert changes(hooked(interfaces, "watches")) == [(name, "AFTER", value)
                                                      for name, value in values.items()]
    assert ("I4S", "AFTER", "0") in changes(hooked(interfaces, "watches", WATCH_PRINT_MAX=1))


def test_a_watch_point_on_a_section_sees_its_items_and_not_its_gaps(interfaces):
    assert changes(hooked(interfaces, "gaps")) == [("ODD", "ITEM", "0 0 5"),
                                                   ("BACKWARDS", "ITEM", "0 4")]


def test_a_watch_point_aborts_at_the_next_hook(interfaces):
    result = hooked(interfaces, "fatal_watch", status=-signal.SIGABRT)
    assert "'NUMBERS' has changed, as seen on leaving 'OUTER'" in result.stderr


def test_the_layer_beneath_the_modules(interfaces):
    result = hooked(interfaces, "beneath", OPT="prof", status=-signal.SIGTERM)
    assert "[prof    ]" in result.stdout
    assert changes(result) == [("RAW", "HERE", "0 6")]
    assert call_tree(result.stdout) == ["OUTER", " LOW"]
    assert re.search(r" LOW@1:low.F90\n +\(3; ", text())


def test_the_legacy_calls_set_traps_with_the_hooks_off(interfaces):
    result = hooked(interfaces, "legacy", env={"DR_HOOK": "0"}, status=-signal.SIGFPE)
    assert "interfaces.f90:16" in result.stderr
    result = hooked(interfaces, "legacy", env={"DR_HOOK": "0"}, INIT_SIGNALS=0)
    assert (result.stdout.split(), result.stderr, files()) == (["Infinity", "F"], "", [])


def test_the_macros(macros):
    result = hooked(macros, OPT="prof")
    assert result.stdout == "1 0 1\n"
    assert calls() == {"main_home@1": 1, "early@1": 2, "descend@1": 1, "by string@1": 1,
                       "shifted@1": 1, "sized@1": 1, "@1": 1}
    assert {row.file for row in rows().values()} == {"macros.c"}
    assert sorted(re.findall(r"\((\d+); ", text())) == ["12", "17"]
    assert call_tree(result.stderr) == ["main@home", " sized"]
    assert hooked(macros, env={"DR_HOOK": "0"}).stdout == "0 0 1\n"


def test_the_programs_own_abort_is_called(macros):
    assert "own abort at file.c:7: planted" in hooked(macros, "abort", status=1).stderr
