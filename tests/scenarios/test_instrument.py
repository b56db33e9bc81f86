"""hookline instrument: hooks added to, removed from and checked in Fortran source."""

import os
import pathlib
import re
import resource
import shlex

import pytest

from harness import HOOKLINE, LINKED, PROGRAMS, hookline, record, report, run

LONG = "shapes::a_name_so_long_that_its_hook_must_be_continued_on_another_line"
CALLS = {
    "free.F90": {"shapes::grow": 2, "shapes::semicolons": 2, "shapes::continued": 3,
                 "shapes::keywords": 2, "shapes::keywords::inner": 2, "shapes::headers": 2,
                 "shapes::threaded": 1, "shapes::separate": 2, LONG: 3},
    "fixed.f": {"loop": 3, "altern": 3, "first": 3, "spaced": 1},
}
LEFT = {
    "free.F90": {"shapes::square": "PURE", "shapes::separate_pure": "PURE",
                 "shapes::offloaded": "device", "shapes::called_on_device": "device"},
    "fixed.f": {"choose": "alternate RETURN"},
}
WRAPPER = (HOOKLINE, "instrument", "--compile", "gfortran")


def write(name, content):
    path = pathlib.Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def sample(name):
    return (PROGRAMS / "instrument" / name).read_bytes()


def instrument(*words, status=0, **options):
    result = hookline("instrument", *words, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def output_of(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def recorded_calls(program):
    output = record(program).stdout
    return output, {row["name"]: row["calls"] for row in report("run")["regions"]}


@pytest.mark.parametrize("style", ["hookline", "drhook", "oft"])
@pytest.mark.parametrize("name", CALLS)
def test_counts_are_exact_and_the_program_and_its_source_stay_the_same(name, style):
    path = write(name.replace(".f", ".F") if style == "oft" else name, sample(name))
    flags = ["-g", "-fopenmp", "-DOFT_STACK", *(["-DWIDE"] if style == "drhook" else [])]
    output_of("gfortran", *flags, path, "-o", "plain")
    listed = dict(re.findall(r":\d+: (\S+) is left alone: (.*)", instrument("--style", style, ".")))
    assert listed.keys() == LEFT[name].keys()
    assert all(word in listed[routine] for routine, word in LEFT[name].items())
    hooked = path.read_bytes()
    output_of("gfortran", *flags, path, *LINKED, "-o", "hooked")
    assert recorded_calls("./hooked") == (output_of("./plain"), CALLS[name])
    assert instrument("--check", "--all", path) == ""
    assert "has a hook already" in instrument("--style", style, path)
    assert path.read_bytes() == hooked
    instrument("-c", path)
    assert path.read_bytes() == sample(name)


@pytest.mark.parametrize("change", [
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: b"\xef\xbb\xbf" + text,
    lambda text: text.replace(b"between", b"caf\xe9"),
    lambda text: text.rstrip(b"\n"),
], ids=["crlf", "bom", "latin-1", "no-last-newline"])
@pytest.mark.parametrize("name", CALLS)
def test_awkward_bytes_give_the_same_hooks_and_are_kept(name, change):
    plain, awkward = write(name, sample(name)), write(f"other/{name}", change(sample(name)))
    instrument(".")
    assert awkward.read_bytes() == change(plain.read_bytes())
    instrument("--clean", ".")
    assert awkward.read_bytes() == change(sample(name))


@pytest.mark.parametrize("name", CALLS)
def test_letter_case_and_tabs_do_not_count(name):
    plain = write(name, sample(name))
    tabbed = re.sub(rb"(?m)^ {6}", b"\t", sample(name)).swapcase()
    other = write(f"other/{name}", tabbed)
    instrument(".")
    assert other.read_bytes().lower().split() == plain.read_bytes().lower().split()
    instrument("--clean", ".")
    assert other.read_bytes() == tabbed


def test_clean_keeps_edits_also_to_rewritten_lines():
    def edit(text):
        return (text.replace(b"I .EQ. K", b"I .GE. K").replace(b"RETURN 2", b"RETURN 1 ! new")
                .replace(b"      N = N + 10\n", b"      N = 7\n      N = 8\n"))
    path = write("a.f", sample("fixed.f"))
    instrument(path)
    write(path, edit(path.read_bytes()))
    instrument("--clean", path)
    assert path.read_bytes() == edit(sample("fixed.f"))


def test_clean_keeps_the_block_that_a_new_statement_needs():
    path = write("a.f90", "subroutine a(n)\nif (n > 0) return\nn = 1\nend\n")
    instrument(path)
    write(path, path.read_text().replace(" return\n", " n = 2\nreturn\n"))
    instrument("--clean", path)
    assert [line.strip() for line in path.read_text().splitlines()] == [
        "subroutine a(n)", "if (n > 0) then", "n = 2", "return", "end if", "n = 1", "end"]


def test_clean_removes_the_toolkits_indices_but_not_its_markers():
    kept = "subroutine a\nDEBUG_STACK_PUSH\nDEBUG_STACK_POP\nend\n"
    path = write("a.F90", "#undef DEBUG_STACK_SUB_IND\n#define DEBUG_STACK_SUB_IND 2\n" + kept)
    instrument("--clean", "--style", "oft", path)
    assert path.read_text() == kept


@pytest.mark.parametrize("body, reason", [
    ("n = 1\nCHECK(n)\nend", "macro"),
    ("n = 1\ninclude 'more.inc'\nend", "includes"),
    ("CHECK(n)\nend", "macro"),
    ("#define CALL_CHECK(i) if (i /= 0) \\\n return\nCALL_CHECK(n)\nend", "RETURN"),
    ("include 'more.inc'\nend", "includes"),
    ("n = 1\ncontains\npure subroutine hookline_end\nend subroutine\nend", "name"),
    ("#ifdef A\ninteger m\nm = 1\n#endif\nend", "#if"),
    ("!$ if (n > 0) return\nend", "sentinel"),
    ("!$acc routine seq\nend", "device"),
    ("goto 9\ncontains\npure subroutine b\nend subroutine\n9 end", "labelled END"),
    ("n = 1", "no END"),
    ("end\nMY_MODULE(m)\ncontains\nsubroutine b\nend subroutine\nend module", "header"),
    ('end\nsubroutine b;"n\ninteger m\nend', "restore"),
    ("end\n\0", "NUL"),
])
def test_what_is_in_doubt_is_listed_and_left(body, reason):
    text = f"subroutine a(n)\n{body}\n"
    path = write("a.F90", text)
    assert re.search(rf"a.F90:\d+: .* left alone: .*{reason}", instrument(path))
    assert path.read_text() == text


@pytest.mark.parametrize("begin, end", [
    ("call hookline_begin('a')", "call hookline_end('a')"),
    ("IF (LHOOK) CALL DR_HOOK('a',0,H)", "IF (LHOOK) CALL DR_HOOK('a',1,H)"),
    ("DEBUG_STACK_PUSH", "DEBUG_STACK_POP")])
def test_check_finds_missing_and_mismatched_hooks(begin, end):
    lines = ["subroutine a(n)", begin, "if (n > 0) then", end, "return", "end if", end, "end"]

    def findings(index, line):
        write("a.F90", "\n".join([*lines[:index], line, *lines[index + 1:]]))
        return re.findall(r"a.F90:(\d+): a: (\w+)", instrument("--check", "a.F90", status=1))

    write("a.F90", "\n".join([*lines, "subroutine b", "end"]))
    assert instrument("--check", "a.F90") == ""
    assert instrument("--check", "--all", "a.F90", status=1) == "a.F90:9: b has no hooks\n"
    assert findings(3, "") == [("5", "missing")]
    assert findings(6, "") == [("8", "missing")]
    assert findings(1, "") == [("4", "missing"), ("7", "missing")]
    if "'a'" in end:
        assert findings(6, end.replace("'a'", "'b'")) == [("7", "mismatched")]


@pytest.mark.parametrize("body", [
    "if (n > 2) goto 9\n@\n9 continue", "goto (8, 9) n\n8 continue\n@\n9 return",
    "read (*, *, end=9) n\n@\n9 continue", "select case (n)\ncase (1)\n@\nend select"])
def test_check_finds_ways_round_the_end_hook(body):
    text = f"subroutine a(n)\ncall hookline_begin('a')\n{body}\nend\n"
    path = write("a.f90", text.replace("@", "call hookline_end('a')"))
    assert "missing hook" in instrument("--check", path, status=1)


def test_a_hosts_name_is_not_hidden():
    path = write("a.f90", "module m\nlogical lhook\ncontains\nsubroutine a\nlhook = .false.\n"
                          "end subroutine\nend module\n")
    assert "a name that the hooks need" in instrument("--style", "drhook", path)


@pytest.mark.parametrize("line, precedes_hook", [
    ('#include "absent.intfb.h"', True), ('#include "b.intfb.h"', True), ("DECLARE(k)", True),
    ("include 'function.inc'", True), ('#include "Action.h"', False), ("BUMP(n)", False),
    ("w(n) = 1", False), ("v(n) = 1", False)])
def test_the_first_hook_goes_between_declarations_and_actions(line, precedes_hook):
    write("b.intfb.h", "interface\nsubroutine b\nend subroutine\nend interface\n")
    write("function.inc", "f(x) = 2 * x\n")
    write("Action.h", "n = n + 1\n")
    write("v.inc", "real v(3)\n")
    write("macros.h", "#define DECLARE(i) integer i\n#define BUMP(i) i = i + 1\n")
    path = write("a.F90", '#include "macros.h"\nmodule m\nreal w(3)\nend module\nsubroutine a(n)\n'
                          f"use m\ninclude 'v.inc'\ninteger n\n{line}\nprint *, n\nend\n")
    instrument("--style", "drhook", path)
    text = path.read_text()
    assert (text.index(line) < text.index("CALL DR_HOOK")) == precedes_hook


def test_code_beyond_the_last_column_is_named():
    path = write("a.f", f"      subroutine a(n)\n{'if (n > 0) return':>72}v = 1\n      end\n")
    assert re.search("a.f:2: a is left alone: .*--columns", instrument(path))
    assert "left alone" not in instrument("--columns", "132", path)


def test_a_separate_procedure_is_as_pure_as_its_interface_in_another_file():
    write("m.f90", "module m\ninterface\nmodule subroutine a\nend subroutine\n"
                   "pure module subroutine b\nend subroutine\nend interface\nend module\n")
    write("s.f90", "submodule (m) s\ncontains\nmodule procedure a\nend procedure\n"
                   "module procedure b\nend procedure\nend submodule\n")
    output_of(*WRAPPER, "-c", "m.f90", "s.f90")
    assert "hookline_begin" in output_of("nm", "s.o")
    assert instrument("s.f90").count("may say PURE") == 2
    assert re.findall(r"(\S+) is left alone", instrument(".")) == ["m::b"]


def test_diff_writes_nothing():
    path = write("a.f", sample("fixed.f"))
    assert "\n+      call hookline_begin('loop')" in instrument("--diff", path)
    assert path.read_bytes() == sample("fixed.f")


def test_modes_and_links_are_kept_and_a_failed_write_leaves_the_original():
    path = write("a.f", sample("fixed.f"))
    path.chmod(0o750)
    os.symlink("a.f", "link.f")
    assert "unchanged" in instrument(
        path, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert path.read_bytes() == sample("fixed.f") and sorted(os.listdir()) == ["a.f", "link.f"]
    instrument("link.f")
    assert b"hookline" in path.read_bytes() and path.stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize("words, cause", [
    ((), "needs a file"), (("gone.f",), "No such file"), (("a.c",), "-finstrument-functions"),
    (("--style", "x", "a.c"), "drhook"), (("--compile", "./no-compiler"), "cannot run")])
def test_mistakes_exit_2(words, cause):
    write("a.c", "")
    assert cause in instrument(*words, status=2)


def test_the_wrapper_changes_no_diagnostic_name_or_dependency():
    write("my src/k.inc", "integer :: k\n")
    text = ("module m\ncontains\nsubroutine a(n)\ninclude 'k.inc'\n#ifdef NO\nif (n > 1) return\n"
            "#endif\nif (n > 0) return; n = BAD\nend subroutine\nend module\n")
    path = write("my src/a.F90", text)
    seen = []
    for compiler in ("gfortran",), WRAPPER:
        failed = run(*compiler, "-c", "-DBAD=1+", path)
        output_of(*compiler, "-c", "-g", "-MD", "-MP", "-DBAD=1", path)
        seen.append((failed.returncode, re.findall(r"(?m)^my.*|Error.*", failed.stderr),
                     pathlib.Path("a.d").read_text().replace("\\\n", "").split(),
                     re.findall(r"DW_AT_name .*: (.*F90)", output_of("readelf", "-wi", "a.o")),
                     output_of(*compiler, "-E", path), sorted(os.listdir())))
    assert seen[0] == seen[1] and seen[0][0] == 1
    assert "hookline_begin" in output_of("nm", "a.o")
    assert b"hookline-" not in pathlib.Path("a.o").read_bytes() and path.read_text() == text


def test_the_wrapper_builds_under_cmake(monkeypatch):
    write("fixed.f", sample("fixed.f"))
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p Fortran)\n"
                            "add_executable(p fixed.f)\n")
    monkeypatch.setenv("FC", shlex.join(map(str, WRAPPER)))
    output_of("cmake", "-B", "out")
    output_of("cmake", "--build", "out")
    assert recorded_calls("out/p")[1] == CALLS["fixed.f"]
