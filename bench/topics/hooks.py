"""What a call costs in a program built with -finstrument-functions, beside uftrace."""

import shutil
from collections.abc import Iterator
from functools import partial

from bench.rounds import medians
from bench.table import Table, ratio
from bench.workbench import BenchError, Workbench

ROUNDS = 5
LEAST_GAIN_OVER_UFTRACE = 4
# Calls of each function, and how many come before the timing. 65,536 make a function tiny.
TIMED = ("30000", "100")
TINY = ("100000", "66000")


def plain_ns(bench: Workbench) -> float:
    return float(bench.run(["./hooked", *TIMED]))


def counter_ns(bench: Workbench) -> float:
    return float(bench.run(["./hooked", *TIMED], {"LD_PRELOAD": "./libfloor.so"}))


def hookline_ns(bench: Workbench, rounds: tuple[str, str]) -> float:
    recorder, run = bench.recorder()
    cost_ns = float(bench.run([*recorder, "./hooked", *rounds]))
    rows = [row for row in bench.report(run)["hooks"] if row["name"] != "main"]
    found = {(row["calls"], bool(row["untimed_calls"])) for row in rows}
    if found != {(int(rounds[0]), rounds is TINY)}:
        raise BenchError(f"{run} has wrong counts, or timed the wrong functions: {found}")
    return cost_ns


def uftrace_ns(bench: Workbench) -> float:
    cost_ns = float(bench.run(["uftrace", "record", "--no-libcall", "--no-event", "-d", "trace",
                               "./hooked", *TIMED]))
    shutil.rmtree(bench.folder / "trace")
    return cost_ns


def measure(bench: Workbench) -> Iterator[Table]:
    bench.compile_c("hooked", ["hooked_calls.c"], "-finstrument-functions")
    bench.compile_c("libfloor.so", ["floor_hooks.c"], "-shared", "-fPIC")
    tiny, timed = "Hookline, tiny and only counted", "Hookline, timed"
    peer = "peer: uftrace record"
    cost_ns = medians({"floor: glibc's empty hooks": partial(plain_ns, bench),
                       "floor: hooks that read the cycle counter": partial(counter_ns, bench),
                       tiny: partial(hookline_ns, bench, TINY),
                       timed: partial(hookline_ns, bench, TIMED),
                       peer: partial(uftrace_ns, bench)}, ROUNDS)
    table = Table("A call under -finstrument-functions, ns", ["a call", "/ peer"])
    for label, ns in cost_ns.items():
        table.row(label, f"{ns:.1f}", ratio(ns, cost_ns[peer]))
    for kind, label in (("tiny", tiny), ("timed", timed)):
        gain = cost_ns[peer] / cost_ns[label]
        table.target(f"a {kind} call is at least {LEAST_GAIN_OVER_UFTRACE} times cheaper than "
                     "uftrace's", f"{gain:.1f} times", gain >= LEAST_GAIN_OVER_UFTRACE)
    yield table
