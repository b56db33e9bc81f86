"""What counting a call costs a program built with -pg, beside glibc's mcount."""

from collections.abc import Iterator
from functools import partial

from bench.machine import core_count
from bench.rounds import medians
from bench.table import Table, ratio
from bench.workbench import BenchError, Workbench

ROUNDS = 7
THREADS = (1, 2)
MOST_OVER_GLIBC = 1.5
BARE, GLIBC, HOOKLINE = "without -pg", "peer: glibc's mcount", "Hookline"


def call_ns(bench: Workbench, case: str, threads: int) -> float:
    recorder, run = bench.recorder()
    command = [*(recorder if case == HOOKLINE else []), "./bare" if case == BARE else "./counted"]
    cost_ns, calls = bench.run(command, {"OMP_NUM_THREADS": str(threads)}).split()
    if case == HOOKLINE:
        counted = [row["calls"] for row in bench.report(run)["functions"] if row["name"] == "leaf"]
        if counted != [int(calls)]:
            raise BenchError(f"{run} counts {counted} calls of leaf, not {calls}")
    return float(cost_ns)


def measure(bench: Workbench) -> Iterator[Table]:
    bench.compile_c("bare", ["counted_calls.c"], "-fopenmp")
    bench.compile_c("counted", ["counted_calls.c"], "-fopenmp", "-pg")
    total_ns = medians({(case, threads): partial(call_ns, bench, case, threads)
                        for threads in THREADS for case in (BARE, GLIBC, HOOKLINE)}, ROUNDS)
    added_ns = {key: ns - total_ns[BARE, key[1]] for key, ns in total_ns.items()}
    table = Table("Counting a call with -pg, ns", ["1 thread", "2 threads"])
    for case in (GLIBC, HOOKLINE):
        table.row(case, *(f"{added_ns[case, threads]:.1f}" for threads in THREADS))
    table.notes.append(f"{total_ns[BARE, 1]:.1f} ns of bare call subtracted; "
                       "Hookline's counts were exact")
    own, peer = added_ns[HOOKLINE, 1], added_ns[GLIBC, 1]
    table.target(f"at most {MOST_OVER_GLIBC} times glibc's on one thread", ratio(own, peer),
                 own <= MOST_OVER_GLIBC * peer)
    if core_count() >= 2:
        own, peer = added_ns[HOOKLINE, 2], added_ns[GLIBC, 2]
        table.target("less than glibc's on two threads", ratio(own, peer), own < peer)
    yield table
