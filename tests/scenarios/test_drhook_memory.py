"""Dr.Hook's MEMPROF file."""

from drhook import files, hooked, text
from harness import HOOKLINE, LINKED

COLUMNS = "number percent peak children leaked heap stack paging calls allocations frees".split()


def memory_rows():
    lines = text("drhook.prof.1-mem").splitlines()
    assert lines[0].startswith("Memory-profiling information for program=")
    rows = [line.replace("*", " ").split() for line in lines[9:]]
    return {row[-1]: dict(zip(COLUMNS, map(float, row[:-1]))) for row in rows}


def test_the_allocation_columns_are_exact(build):
    hooked(HOOKLINE, "run", build("drhook/allocations.f90", *LINKED), OPT="prof,memprof")
    rows = memory_rows()
    counted = {name: [row[key] for key in ("peak", "children", "leaked", "allocations", "frees")]
               for name, row in rows.items()}
    assert counted == {"WORK@1": [8_000_000, 0, 0, 3, 3], "LEAK@1": [8000, 0, 24_000, 3, 0],
                       "MAIN@1": [0, 8_016_000, 0, 0, 0]}
    assert rows["WORK@1"]["calls"] == 3 and rows["WORK@1"]["stack"] > 0
    assert "drhook.prof.1" in files()


def test_without_hookline_run_it_says_what_is_missing(build):
    result = hooked(build("drhook/allocations.f90", *LINKED), OPT="memprof")
    assert "MEMPROF sees allocations only under hookline run" in result.stderr
    row = memory_rows()["WORK@1"]
    assert (row["calls"], row["peak"]) == (3, 0)
    assert "drhook.prof.1" not in files()
