"""What entering and leaving a region costs a Fortran program, beside Dr.Hook."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench.call_tree import CALLS_IN_A_WALK, Hooks, tree_source
from bench.machine import core_count
from bench.rounds import medians
from bench.table import Table, ratio
from bench.workbench import PROGRAMS, BenchError, Command, Environment, Workbench

ROUNDS = 5
THREADS = (1, 2)
# The tree without hooks must keep every call, and every store to the name buffer.
FORTRAN = ["gfortran", "-O2", "-fopenmp", "-fno-inline", "-fno-optimize-sibling-calls",
           "-fno-ipa-icf", "-fno-ipa-sra", "-fno-dse", "-fno-tree-dse"]

HOOKS = {
    "bare": Hooks(),
    "empty": Hooks("", "call empty_hook({name})", "call empty_hook({name})"),
    "counter": Hooks("", "call counter_hook({name})", "call counter_hook({name})"),
    "hookline": Hooks("use hookline", "call hookline_begin({name})", "call hookline_end({name})"),
    "drhook": Hooks("use yomhook\nreal(jphook) :: handle",
                    "if (lhook) call dr_hook({name}, 0, handle)",
                    "if (lhook) call dr_hook({name}, 1, handle)"),
}


@dataclass
class Case:
    label: str
    hooks: str
    recorded: bool = False
    env: Environment = field(default_factory=dict)


BARE = Case("no hooks", "bare")
EMPTY = Case("floor: two empty library calls", "empty")
COUNTER = Case("floor: two calls that read the cycle counter", "counter")
OFF = Case("Hookline, linked but not recording", "hookline")
HOOKLINE = Case("Hookline", "hookline", recorded=True)
EVERY_CALL = Case("Hookline, timing every call", "hookline", recorded=True,
                  env={"HOOKLINE_TIME_EVERY_CALL": "1"})
DRHOOK = Case("peer: Dr.Hook profiling", "drhook", env={
    "DR_HOOK": "1", "DR_HOOK_OPT": "prof", "DR_HOOK_SILENT": "1",
    "DR_HOOK_ASSERT_MPI_INITIALIZED": "0"})


def library_flags(bench: Workbench, hooks: str) -> Command:
    if hooks == "hookline":
        return [f"-I{bench.build}/include", f"-L{bench.build}/lib", "-lhookline",
                f"-Wl,-rpath,{bench.build}/lib"]
    if hooks == "drhook":
        modules = Path("/usr/lib").glob("*/fortran/*/fiat/yomhook.mod")
        return [*(f"-I{module.parent}" for module in modules), "-lfiat"]
    return [bench.folder / "libfloor.so"]


def build_tree(bench: Workbench, reuse_buffer: bool, hooks: str) -> None:
    (bench.folder / f"{hooks}.f90").write_text(tree_source(HOOKS[hooks], reuse_buffer))
    bench.run([*FORTRAN, PROGRAMS / "walk_tree.f90", f"{hooks}.f90", *library_flags(bench, hooks),
               "-o", hooks])


def check_counts(bench: Workbench, run: Path, calls: int) -> None:
    walks = calls // sum(CALLS_IN_A_WALK.values())
    counted = {region["name"]: region["calls"] for region in bench.report(run)["regions"]}
    for routine, calls_in_a_walk in CALLS_IN_A_WALK.items():
        if counted.get(routine.region) != walks * calls_in_a_walk:
            raise BenchError(f"{run} counts {counted.get(routine.region)} calls of "
                             f"{routine.region}, not {walks * calls_in_a_walk}")


def call_ns(bench: Workbench, case: Case, threads: int) -> float:
    recorder, run = bench.recorder()
    command = [*(recorder if case.recorded else []), f"./{case.hooks}"]
    cost_ns, calls = bench.run(command, {"OMP_NUM_THREADS": str(threads), **case.env}).split()[:2]
    if case.recorded:
        check_counts(bench, run, int(calls))
    if case is DRHOOK and not any(bench.folder.glob("drhook.prof.*")):
        raise BenchError("Dr.Hook wrote no profile, so it was not profiling")
    return float(cost_ns)


def compare(bench: Workbench, title: str, cases: list[Case], reuse_buffer: bool) -> Table:
    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(partial(build_tree, bench, reuse_buffer), {c.hooks for c in [BARE, *cases]}))
    total_ns = medians({(case.label, threads): partial(call_ns, bench, case, threads)
                        for threads in THREADS for case in [BARE, *cases]}, ROUNDS)

    def pair_ns(case: Case, threads: int = 1) -> float:
        return total_ns[case.label, threads] - total_ns[BARE.label, threads]

    table = Table(title, ["1 thread", "2 threads", "/ floor", "/ peer"])
    for case in cases:
        floor = EMPTY if case in (EMPTY, OFF) else COUNTER
        table.row(case.label, *(f"{pair_ns(case, threads):.1f}" for threads in THREADS),
                  ratio(pair_ns(case), pair_ns(floor)), ratio(pair_ns(case), pair_ns(DRHOOK)))
    table.notes.append(f"{len(CALLS_IN_A_WALK)} names, {sum(CALLS_IN_A_WALK.values())} call paths; "
                       f"{total_ns[BARE.label, 1]:.1f} ns of bare walk subtracted; "
                       "every call count was exact")
    if reuse_buffer:
        return table

    for case, least_gain in ((HOOKLINE, 10), (EVERY_CALL, 7)):
        gain = pair_ns(DRHOOK) / pair_ns(case)
        table.target(f"{case.label}: at least {least_gain} times cheaper than Dr.Hook",
                     f"{gain:.1f} times", gain >= least_gain)
    if core_count() >= 2:
        # Two threads on one physical core slow even the floor, which shares nothing.
        own, floor_slowdown = (pair_ns(case, 2) / pair_ns(case) for case in (HOOKLINE, COUNTER))
        table.target("no slower on two threads (within 10%)",
                     f"{own:.2f} times, the floor {floor_slowdown:.2f}", own <= 1.1)
    return table


def measure(bench: Workbench) -> Iterator[Table]:
    bench.compile_c("libfloor.so", ["floor_hooks.c"], "-shared", "-fPIC")
    yield compare(bench, "A region pair, ns", [EMPTY, OFF, COUNTER, HOOKLINE, EVERY_CALL, DRHOOK],
                  False)
    yield compare(bench, "A region pair named in a reused buffer, ns",
                  [COUNTER, HOOKLINE, DRHOOK], True)
