"""Merging and opening the generated records of a large job."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.process_tree import Usage, usage_of
from bench.table import Table, ratio
from bench.workbench import BenchError, Workbench

FEW, MANY = 10_000, 100_000
RANKS_ON_A_NODE = 100
MIB = 1 << 20

FLOOR = "floor: read and unpack the records, one core"
MERGE = "hookline merge"
SUMMARY = "hookline report"


def tool(bench: Workbench, name: str) -> Path:
    return bench.build / "bench/generator" / name


def measure_size(bench: Workbench, ranks: int, table: Table) -> dict[str, Usage]:
    run = bench.folder / f"ranks-{ranks}"
    try:
        bench.run([tool(bench, "generate_run"), run, str(ranks), str(ranks // RANKS_ON_A_NODE)])
        used = {FLOOR: usage_of(bench, [tool(bench, "read_records"), run]),
                MERGE: usage_of(bench, [bench.hookline, "merge", run]),
                SUMMARY: usage_of(bench, [bench.hookline, "report", run])}
        summary = " ".join(bench.run([bench.hookline, "report", run]).split())
        if f"rank {ranks * 2 // 3} is in refine_mesh" not in summary:
            raise BenchError(f"the summary does not name the late rank:\n{summary}")
        record_bytes = sum(file.stat().st_size for file in run.glob("*.rec"))
        table.notes.append(f"{ranks:,} ranks: {record_bytes / MIB:.0f} MiB of records, "
                           f"{(run / 'profile.db').stat().st_size / MIB:.0f} MiB of profile.db")
    finally:
        shutil.rmtree(run, ignore_errors=True)
    table.row(f"{ranks:,} ranks")
    for label, usage in used.items():
        table.row(f"  {label}", f"{usage.wall_s:.2f}", f"{usage.cpu_s:.2f}",
                  f"{usage.peak_bytes / MIB:.0f}" if label == MERGE else "-",
                  ratio(usage.wall_s, used[FLOOR].wall_s))
    return used


def measure(bench: Workbench) -> Iterator[Table]:
    bench.run(["cmake", "--build", bench.build, "--target", "scale_tools"])
    table = Table("A generated job, 1,000 contexts a rank", ["s", "CPU s", "peak MiB", "/ floor"])
    few, many = (measure_size(bench, ranks, table) for ranks in (FEW, MANY))
    merge = many[MERGE]
    table.target(f"{MANY:,} ranks merge in under 60 s", f"{merge.wall_s:.1f} s", merge.wall_s < 60)
    table.target("and in under 2 GiB", f"{merge.peak_bytes / MIB:.0f} MiB",
                 merge.peak_bytes < 2048 * MIB)
    growth = merge.wall_s / few[MERGE].wall_s
    table.target("ten times the ranks take at most 12 times as long", f"{growth:.1f}", growth <= 12)
    table.target("the summary opens in under a second", f"{many[SUMMARY].wall_s:.2f} s",
                 many[SUMMARY].wall_s < 1)
    yield table
