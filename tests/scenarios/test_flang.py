"""Fortran that LLVM Flang compiled, with its runtime linked into the program."""

import functools
import pathlib
import shutil

import pytest

import drhook
from answers import calls, cpu_along, succeed, tree_paths
from dying import as_bare, recorded
from harness import BUILD, HOOKLINE, PROGRAMS, ROOT, record, report, require
from test_instrument import CALLS

FLANG = "flang-new-19"
LIBRARY = (f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lhookline")


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    """The flags for Hookline's modules, as Flang compiles them without a warning."""
    require(FLANG)
    folder = tmp_path_factory.mktemp("modules")
    names = "hookline.f90", "yomhook.f90", "dr_hook_watch_mod.f90", "parkind1.F90"
    succeed(FLANG, "-Werror", "-c", *(BUILD / "include" / name for name in names), cwd=folder)
    return f"-I{folder}", *sorted(folder.glob("*.o")), *LIBRARY


@pytest.fixture(scope="module")
def flang(build):
    return functools.partial(build, compiler=FLANG)


@pytest.fixture(scope="module")
def model(flang, modules):
    return functools.partial(flang, "flang/model.f90", *modules)


@pytest.fixture(scope="module")
def run_with(model, tmp_path_factory):
    @functools.cache
    def run_folder(flags):
        folder = tmp_path_factory.mktemp("model")
        record("--heap", "exact", "--rate", "1000", model(*flags.split()), cwd=folder)
        return folder / "run"
    return run_folder


@pytest.mark.noisy
@pytest.mark.parametrize("flags", ["-O2", "-O0 -g0"])
def test_each_kind_of_procedure_is_named(run_with, flags):
    paths = tree_paths(run_with(flags))
    for callers in (("physics::host", "physics::host::inner"), ("physics::separate",), ("legacy",),
                    ("MAIN__::own",)):
        assert cpu_along(paths, "[work]", "MAIN__", *callers, "physics::spin") > 0.02, list(paths)


@pytest.mark.noisy
def test_the_hot_line(run_with):
    hottest = report(run_with("-O2"), "--view", "lines")["lines"][0]
    source = pathlib.Path(hottest["file"]).read_text().splitlines()
    assert "the hot line" in source[hottest["line"] - 1]


def test_regions(run_with):
    assert calls(report(run_with("-O2"))) == {"work": 1, "level 0": 3, "level 1": 3}


@pytest.mark.parametrize("flags", ["-O2", "-O0 -g0"])
def test_heap_and_io_go_to_the_users_routines(run_with, flags):
    run = run_with(flags)
    memory = report(run, "--view", "memory")["memory"]
    assert {row["function"] for row in memory["peak"] if row["bytes"] > 500000} == {
        "physics::hold", "physics::assign", "physics::leak"}
    assert [row["function"] for row in memory["leaks"]] == ["physics::leak"]
    sites = [row for row in report(run, "--view", "io")["io"]["sites"] if "/saved." in row["path"]]
    assert {row["function"] for row in sites} == {"physics::save"}
    assert sum(row["written_bytes"] for row in sites) == sum(
        path.stat().st_size for path in run.parent.glob("saved.*"))


def assert_placed(death, way):
    """The runtime's frames are left out, but for the one that was called."""
    frame = death.frame(way)
    assert death.functions.index(f"physics::{way}") <= 1 and "HERE" in frame["source"], death.log
    assert f"model.f90:{frame['line']}" in death.log


@pytest.mark.parametrize("way, cause, phrase", [
    ("gives_up", "error-stop", "ERROR STOP, with exit status 4"),
    ("gives_reason", "error-stop", "ERROR STOP, with exit status 1"),
    ("stops", "exit", "Exit status 7"),
    ("missing_file", "runtime-error", "Fortran runtime error"),
    ("bad_number", "runtime-error", "Fortran runtime error"),
    ("frees_nothing", "runtime-error", "Fortran runtime error")])
def test_ending(model, way, cause, phrase):
    death = as_bare(model("-O0"), way)
    death.assert_cause(cause, phrase)
    assert_placed(death, way)


def test_without_lines_an_error_stop_is_an_exit(model):
    death = recorded(model("-O0", "-g0"), "gives_up", status=4)
    death.assert_cause("exit", "Exit status 4")
    assert death.functions[1:3] == ["physics::gives_up", "MAIN__"]


def test_traceback(model):
    log = record(model("-O0"), "asks").stderr
    assert "physics::asks" in log and "call hookline_traceback() ! HERE" in log


def test_drhook(flang, modules):
    program = flang("drhook/interfaces.f90", "-O0", *modules)
    drhook.hooked(program, "specifics", OPT="prof")
    specifics = "DEFAULT8 DEFAULT4 FILE SIZE FILE_SIZE MULTI MULTI_FILE MULTI_SIZE MULTI_FILE_SIZE"
    assert drhook.calls() == {"OUTER@1": 1, "BUILT1@1": 1, "BUILT2@1": 2,
                              **{f"{name}@1": 3 for name in specifics.split()}}
    log = drhook.hooked(program, "watches").stderr
    assert log.count("has changed") == 12
    assert "'LS' has changed, as seen at 'AFTER'; it is now F T" in log


def test_open_fusion_markers(flang):
    program = flang(ROOT / "examples" / "oft_stack.F90", "-DOFT_STACK", f"-I{BUILD}/include",
                    *LIBRARY)
    assert "multigrid::coarse_solve" in record(program, "print").stderr
    assert calls(report("run")) == {"multigrid::solve": 1, "multigrid::v_cycle": 3,
                                    "multigrid::coarse_solve": 1}


def calls_once_instrumented(modules, name, style):
    path = shutil.copy(PROGRAMS / "instrument" / name, name.replace(".f", ".F"))
    succeed(HOOKLINE, "instrument", "--style", style, path)
    succeed(FLANG, "-g", "-DOFT_STACK", path, *modules, f"-I{BUILD}/include", "-o", "hooked")
    record("./hooked")
    return calls(report("run"))


@pytest.mark.parametrize("name, style", [("free.F90", "drhook"), ("fixed.f", "hookline")])
def test_instrumented_source(modules, name, style):
    assert calls_once_instrumented(modules, name, style) == CALLS[name]


def test_markers_count_an_entry_as_a_routine_of_its_own(modules):
    assert calls_once_instrumented(modules, "fixed.f", "oft") == {**CALLS["fixed.f"], "first": 2,
                                                                  "midway": 1}


def test_the_compiler_wrapper(modules):
    source = PROGRAMS / "instrument" / "free.F90"
    succeed(HOOKLINE, "instrument", "--compile", FLANG, "-g", source, *modules, "-o", "hooked")
    record("./hooked")
    assert calls(report("run")) == CALLS["free.F90"]
    assert f"_QMshapesPgrow\t{source}:" in succeed("nm", "--line-numbers", "hooked").stdout
