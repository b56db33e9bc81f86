"""What the remedy of the page-faults finding gains, and what counters cost."""

from collections.abc import Iterator

from bench.rounds import medians
from bench.table import Table, ratio
from bench.workbench import PROGRAMS, BenchError, Command, Environment, Workbench

ROUNDS = 3
SOURCE = PROGRAMS.parents[1] / "tests/programs/faults/churn.c"
CASES = {"200 blocks of 100 kB": ("1", "100 200 40"), "a block of 40 MB": ("1", "40000 1 20"),
         "a block of 80 MB on each of two threads": ("2", "80000 1 12")}


def seconds(bench: Workbench, command: Command, env: Environment) -> float:
    return float(bench.run(command, env).split()[-1])


def printed_remedy(bench: Workbench, command: Command, env: Environment) -> Environment:
    recorder, run = bench.recorder()
    bench.run([*recorder, *command], env)
    for finding in bench.report(run)["findings"]:
        if finding["kind"] == "page-faults":
            return dict(word.split("=") for word in finding["text"].split("\nexport ")[1].split())
    raise BenchError("planted churn got no page-faults finding")


def add_case(bench: Workbench, table: Table, label: str) -> None:
    threads, blocks = CASES[label]
    command = ["./churn", "malloc", *blocks.split()]
    env = {"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive"}
    remedy = printed_remedy(bench, command, env)
    times = medians({"before": lambda: seconds(bench, command, env),
                     "after": lambda: seconds(bench, command, {**env, **remedy})}, ROUNDS)
    gain = ratio(times["after"], times["before"])
    table.row(label, f"{times['before']:.3f}", f"{times['after']:.3f}", gain)
    table.target(f"the remedy halves the time of {label}", gain,
                 times["after"] < times["before"] / 2)


def counter_costs(bench: Workbench) -> Table:
    table = Table("Recording a program that only faults, s", ["time", "/ bare"])
    command = ["./churn", "malloc", "40000", "1", "20"]
    env = {"OMP_NUM_THREADS": "1"}
    counters = ("--counters", "page-faults,task-clock")
    cases = {"bare": lambda: seconds(bench, command, env),
             "by default": lambda: seconds(bench, [*bench.recorder()[0], *command], env)}
    if bench.succeeds([*bench.recorder(*counters)[0], "true"]):
        cases[" ".join(counters)] = lambda: seconds(
            bench, [*bench.recorder(*counters)[0], *command], env)
    times = medians(cases, ROUNDS)
    for label, time in times.items():
        table.row(label, f"{time:.3f}", ratio(time, times["bare"]))
    return table


def measure(bench: Workbench) -> Iterator[Table]:
    bench.run(["gcc", "-O2", "-g", "-fopenmp", SOURCE, "-o", "churn"])
    table = Table("Allocation churn and its printed remedy, s", ["before", "after", "ratio"])
    for label in CASES:
        add_case(bench, table, label)
    yield table
    yield counter_costs(bench)
