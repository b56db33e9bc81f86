"""What recording adds to a parallel region, a barrier, and locks that no one else wants."""

import shutil
from collections.abc import Iterator

from bench.rounds import interleave
from bench.table import Table, ratio
from bench.workbench import PROGRAMS, Command, Workbench

ROUNDS = 5
LABELS = {"region": "an empty parallel region", "barrier": "a barrier",
          "critical": "a critical section, uncontended", "mutex": "a mutex, uncontended"}


def costs_ns(bench: Workbench, command: Command) -> dict[str, float]:
    lines = bench.run(command, {"OMP_PROC_BIND": "true"}).splitlines()
    return {name: float(cost) for name, cost in map(str.split, lines)}


def tabulate(bench: Workbench, compiler: str, runtime: str) -> Table:
    program = f"./thread_costs_{compiler}"
    bench.run([compiler, "-O2", "-g", "-fopenmp", PROGRAMS / "thread_costs.c", "-o", program])
    rounds = interleave({"bare": lambda: costs_ns(bench, [program]),
                         "recorded": lambda: costs_ns(bench, [*bench.recorder()[0], program])},
                        ROUNDS)
    table = Table(f"Two threads with {runtime}, ns", ["bare", "Hookline", "added", "/ bare"])
    for name, label in LABELS.items():
        # The least, since a round in which the threads share a core is a thousand times slower.
        bare, recorded = (min(costs[name] for costs in rounds[case]) for case in rounds)
        table.row(label, f"{bare:.1f}", f"{recorded:.1f}", f"{recorded - bare:.1f}",
                  ratio(recorded, bare))
    return table


def measure(bench: Workbench) -> Iterator[Table]:
    yield tabulate(bench, "gcc", "libgomp")
    if shutil.which("clang"):
        yield tabulate(bench, "clang", "LLVM's libomp")
