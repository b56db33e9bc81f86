"""Runs hooked programs, and reads Dr.Hook's profiles and log lines."""

import collections
import dataclasses
import pathlib
import re

from harness import BUILD, LINKED, run

LIBRARY = BUILD / "lib" / "libhookline.so"
ROW = re.compile(r" +\d+ +\S+ +\S+ +(\S+) +(\S+) +(\d+) +\S+ +\S+   [ *](.*)@(\d+)(?::(\S+))?.*")

SYMBOLS = {
    "__yomhook_MOD_lhook", "drhook_lhook", "Dr_Hook", "dr_hook_init_", "dr_hook_end_",
    "dr_hook_util_", "dr_hook_util_multi_",
    *(f"drhook_{name}" for name in "init active calltree abort set_abort".split()),
    *(f"__yomhook_MOD_dr_hook_{name}" for name in """default4 default8 size file file_size calltree
      multi_default multi_size multi_file multi_file_size""".split()),
    "__dr_hook_watch_mod_MOD_dr_hook_watch_character",
    "__dr_hook_watch_mod_MOD_dr_hook_check_watch",
    *(f"__dr_hook_watch_mod_MOD_dr_hook_watch_{kind}_{shape}"
      for kind in ("logical", "i4", "i8", "r4", "r8") for shape in ("scalar", "vec")),
    *(f"c_drhook_{name}_" for name in """watch check_watch start end init prof init_signals
      set_lhook raise print getenv memcounter not_mpi set_mpi""".split()),
}


@dataclasses.dataclass
class Row:
    self_s: float
    total_s: float
    calls: int
    file: str


def text(path="drhook.prof.1"):
    return pathlib.Path(path).read_text()


def rows(path="drhook.prof.1"):
    """The rows of a profile, under NAME@THREAD."""
    matches = filter(None, map(ROW.fullmatch, text(path).splitlines()))
    return {f"{m[4]}@{m[5]}": Row(float(m[1]), float(m[2]), int(m[3]), m[6]) for m in matches}


def calls(path="drhook.prof.1"):
    return {name: row.calls for name, row in rows(path).items()}


def calls_over_threads(path="drhook.prof.1"):
    sums = collections.Counter()
    for name, count in calls(path).items():
        sums[name.rpartition("@")[0]] += count
    return sums


def call_tree(log):
    """The names in the log's call trees, each after a blank for every level above it."""
    return re.findall(r"^\[EC_DRHOOK:.*\[DrHookCallTree\] :  ( *\S+)", log, re.M)


def timeline(log):
    return re.findall(r"^\[EC_DRHOOK:.* tl:(.) .* '(.*)'\[#\d+\]$", log, re.M)


def files():
    return sorted(path.name for path in pathlib.Path().iterdir())


def hooked(*command, status=0, env=None, **variables):
    """Runs with DR_HOOK=1, and with DR_HOOK_X for each keyword argument X."""
    variables = {f"DR_HOOK_{name}": str(value) for name, value in variables.items()}
    result = run(*command, env={"DR_HOOK": "1", **variables, **(env or {})})
    assert result.returncode == status, result.stderr
    return result


def script_program(build):
    return build("drhook/script.c", "-fopenmp", "-D_GNU_SOURCE", *LINKED, "-lm")


def script(build, words, launch=(), **options):
    return hooked(*launch, script_program(build), *words.split(), **options)


def assert_parsers_can_read(path):
    """What ifsbench, drhook2sqlite, vimpack and the merge scripts each rely on."""
    lines = text(path).splitlines()
    assert re.fullmatch(r"Profiling information for program='[^']+', proc#\d+:", lines[0])
    wall = re.fullmatch(r"\tWall-time is [\d.]+ sec on proc#\d+ \(\d+ procs, (\d+) threads\)",
                        lines[6])
    threads = int(wall[1])
    for number, line in enumerate(lines[7:7 + threads], 1):
        assert re.match(rf"\tThread#{number}: +[\d.]+ sec", line)
    head, table = lines[:12 + threads], lines[12 + threads:]
    assert head[-2].split() == ["(self)", "(sec)", "(sec)", "(sec)", "ms/call", "ms/call"]
    assert not [line for line in head if re.search(r"([\w+.-]+\s+){8}\S", line)]
    assert [line.split()[0] for line in table] == [str(n + 1) for n in range(len(table))]
    assert all(re.fullmatch(r"( +[\d.]+){8} +[^@]*@\d+", line) for line in table)
    assert len(rows(path)) == len(table) > 0
    assert max(int(name.rpartition("@")[2]) for name in rows(path)) <= threads
