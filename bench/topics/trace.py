"""What --trace adds to the briefest MPI calls, in time and in bytes, beside EZTrace."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median

from bench.rounds import interleave
from bench.table import Table, ratio
from bench.topics.mpi import (BARE, EZTRACE, PING_PONG, RANKS, ROUNDS, TEST, Loop, build,
                              check_counts, check_trace, launch)
from bench.workbench import BenchError, Workbench

TRACED = "Hookline --trace"

Sizes = dict[str, list[int]]


def own_ns(bench: Workbench, loop: Loop, sizes: Sizes) -> float:
    recorder, run = bench.recorder("--trace")
    step_ns = launch(bench, loop, loop.program, around_job=recorder)
    check_counts(bench, run, loop)
    notes = {note["kind"]: note["text"] for note in bench.report(run)["notes"]
             if note["kind"].startswith("trace")}
    if set(notes) != {"trace"}:
        raise BenchError(f"the trace in {run} is not whole: {' '.join(notes.values())}")
    sizes[TRACED].append(sum(path.stat().st_size for path in run.glob("*.trace")))
    return step_ns


def peer_ns(bench: Workbench, loop: Loop, sizes: Sizes) -> float:
    trace = bench.folder / "trace"
    step_ns = launch(bench, loop, loop.program,
                     around_rank=["eztrace", "-t", "openmpi", "-o", trace])
    check_trace(trace, loop)
    sizes[EZTRACE].append(sum(path.stat().st_size for path in trace.rglob("*.evt")))
    shutil.rmtree(trace)
    return step_ns


def compare(bench: Workbench, loop: Loop) -> Table:
    sizes: Sizes = defaultdict(list)
    step_ns = interleave({BARE: partial(launch, bench, loop, loop.program),
                          TRACED: partial(own_ns, bench, loop, sizes),
                          EZTRACE: partial(peer_ns, bench, loop, sizes)}, ROUNDS)
    calls = RANKS * loop.steps * len(loop.calls_in_a_step)
    added_ns = {label: median(own - bare for own, bare in zip(step_ns[label], step_ns[BARE]))
                for label in (TRACED, EZTRACE)}
    call_bytes = {label: median(sizes[label]) / calls for label in added_ns}

    table = Table(f"Traced: {loop.title}", ["added", "/ peer", "bytes a call", "/ peer"])
    for label, added in added_ns.items():
        table.row(label, f"{added:.1f}", ratio(added, added_ns[EZTRACE]),
                  f"{call_bytes[label]:.2f}", ratio(call_bytes[label], call_bytes[EZTRACE]))
    if loop is TEST:
        table.notes.append("Hookline keeps a tight loop of polls as one event with a count")
    table.target("at most half of EZTrace's added time",
                 f"{ratio(added_ns[TRACED], added_ns[EZTRACE])} of it",
                 added_ns[TRACED] <= added_ns[EZTRACE] / 2)
    table.target("at most a third of EZTrace's bytes",
                 f"{ratio(call_bytes[TRACED], call_bytes[EZTRACE])} of them",
                 call_bytes[TRACED] <= call_bytes[EZTRACE] / 3)
    return table


def measure(bench: Workbench) -> Iterator[Table]:
    build(bench, "mpicc", "mpi_calls.c", "c")
    for loop in (TEST, PING_PONG):
        yield compare(bench, loop)
