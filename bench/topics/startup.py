"""The time that start-up and finish add to a program that does nothing, before the merge."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from bench import perf
from bench.default_rate import default_rate_hz
from bench.rounds import medians
from bench.table import Table, ratio
from bench.workbench import Workbench

LARGEST_ADDED_MS = 50
BUSY_ROUNDS = 15
SLOW_ROUNDS = 3
# A second after the last perf event closes, the kernel unhooks perf from its scheduler, and the
# next event waits for it to be hooked in again.
IDLE_S = 1.5

BARE = "the program alone"
FLOOR = "floor: the program opens one perf event"
HOOKLINE = "Hookline"
PEER = "peer: perf record --call-graph dwarf"


def after_idling(case: Callable[[], float]) -> float:
    time.sleep(IDLE_S)
    return case()


def tabulate(title: str, wall_ms: dict[str, float]) -> Table:
    table = Table(title, ["in all", "added", "/ floor", "/ peer"])
    for label, cost in wall_ms.items():
        table.row(label, f"{cost:.1f}", f"{cost - wall_ms[BARE]:.1f}",
                  ratio(cost, wall_ms.get(FLOOR)), ratio(cost, wall_ms.get(PEER)))
    if PEER not in wall_ms:
        table.notes.append(perf.UNAVAILABLE)
    added_ms = wall_ms[HOOKLINE] - wall_ms[BARE]
    table.target(f"adds under {LARGEST_ADDED_MS} ms", f"{added_ms:.1f} ms",
                 added_ms < LARGEST_ADDED_MS)
    return table


def measure(bench: Workbench) -> Iterator[Table]:
    bench.compile_c("trivial", ["trivial.c"])
    bench.compile_c("trivial_floor", ["trivial.c", "empty_sampler.c"])
    cases: dict[str, Callable[[], float]] = {
        BARE: lambda: bench.wall_ms(["./trivial"]),
        FLOOR: lambda: bench.wall_ms(["./trivial_floor"]),
        HOOKLINE: lambda: bench.wall_ms([*bench.recorder()[0], "./trivial"]),
    }
    peer: dict[str, Callable[[], float]] = {}
    if perf.is_available(bench):
        recorder = perf.record_stacks(default_rate_hz(bench))
        peer[PEER] = partial(bench.wall_ms, [*recorder, "./trivial"])
    else:
        del cases[FLOOR]

    # perf takes so long that the machine would fall idle between the other cases.
    yield tabulate("Start-up and finish, back to back, ms",
                   {**medians(cases, BUSY_ROUNDS), **medians(peer, SLOW_ROUNDS)})
    idle_cases = {label: partial(after_idling, case) for label, case in {**cases, **peer}.items()}
    yield tabulate("Start-up and finish on an idle machine, ms", medians(idle_cases, SLOW_ROUNDS))
