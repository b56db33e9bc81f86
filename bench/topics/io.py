"""What recording adds to a call that reads or writes."""

from collections.abc import Iterator

from bench.rounds import interleave
from bench.table import Table, ratio
from bench.workbench import Command, Workbench

ROUNDS = 7
LABELS = {"putc": "putc", "fprintf": "fprintf of a number", "byte": "pwrite of 1 byte",
          "block": "pwrite of 64 KiB", "open": "open and close"}


def costs_ns(bench: Workbench, command: Command) -> dict[str, float]:
    return {name: float(cost) for name, cost in map(str.split, bench.run(command).splitlines())}


def measure(bench: Workbench) -> Iterator[Table]:
    program = bench.compile_c("io_costs", ["io_costs.c"])
    rounds = interleave({"bare": lambda: costs_ns(bench, [program]),
                         "recorded": lambda: costs_ns(bench, [*bench.recorder()[0], program])},
                        ROUNDS)
    table = Table("I/O on a cached file, ns", ["bare", "Hookline", "added", "/ bare"])
    for name, label in LABELS.items():
        bare, recorded = (min(costs[name] for costs in rounds[case]) for case in rounds)
        table.row(label, f"{bare:.1f}", f"{recorded:.1f}", f"{recorded - bare:.1f}",
                  ratio(recorded, bare))
    yield table
