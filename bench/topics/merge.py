"""The time from the end of a LAMMPS run to a profile with names."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import perf
from bench.rounds import medians
from bench.table import Table, ratio
from bench.workbench import Workbench
from bench.workloads import run_lammps

ROUNDS = 3

FLOOR = "floor: cat reads the records"
HOOKLINE = "hookline merge"
PEER = "peer: perf report on DWARF stacks, same rate"


def merge_ms(bench: Workbench, run: Path) -> float:
    (run / "profile.db").unlink(missing_ok=True)
    return bench.wall_ms([bench.hookline, "merge", run])


def measure(bench: Workbench) -> Iterator[Table]:
    table = Table("Merging LAMMPS on 2 ranks", ["KiB read", "ms", "/ floor", "/ peer"])
    recorder, run = bench.recorder()
    run_lammps(bench, recorder)
    records = sorted(run.glob("*.rec"))
    inputs = {FLOOR: records, HOOKLINE: records, PEER: [bench.folder / perf.DATA]}
    cases: dict[str, Callable[[], float]] = {
        FLOOR: partial(bench.wall_ms, ["cat", *records]),
        HOOKLINE: partial(merge_ms, bench, run),
    }
    if perf.is_available(bench):
        run_lammps(bench, perf.record_stacks(int(bench.report(run)["run"]["rate_hz"])))
        cases[PEER] = partial(bench.wall_ms, perf.REPORT)
    else:
        table.notes.append(perf.UNAVAILABLE)

    wall_ms = medians(cases, ROUNDS)
    for label, cost in wall_ms.items():
        input_bytes = sum(file.stat().st_size for file in inputs[label])
        table.row(label, f"{input_bytes / 1024:.0f}", f"{cost:.0f}",
                  ratio(cost, wall_ms[FLOOR]), ratio(cost, wall_ms.get(PEER)))
    yield table
