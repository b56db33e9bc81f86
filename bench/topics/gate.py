"""How often `hookline diff --fail-above 5` is wrong about real runs, five a side."""

import json
import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from bench.table import Table
from bench.workbench import BenchError, Workbench

RUNS_A_SIDE = 5
RECORDING_S = 80
MOST_ROUNDS = 54
WORK = {"base": 100, "same": 100, "slow": 120}
UNCHANGED = [("base", "same"), ("same", "base")]
SLOWED = [("base", "slow"), ("same", "slow")]

Round = dict[str, Path]


def record_rounds(bench: Workbench) -> list[Round]:
    """The sides take turns, as the manual advises."""
    program = bench.compile_c("fixed_work", ["fixed_work.c"])
    end = time.monotonic() + RECORDING_S
    rounds: list[Round] = []
    while len(rounds) < RUNS_A_SIDE or (len(rounds) < MOST_ROUNDS and time.monotonic() < end):
        rounds.append({})
        for side, work in WORK.items():
            recorder, run = bench.recorder()
            bench.run([*recorder, program, str(work)])
            bench.run([bench.hookline, "merge", run])
            rounds[-1][side] = run
    return rounds


def gate_fails(bench: Workbench, rounds: list[Round], sides: tuple[str, str], metric: str) -> bool:
    base, new = ([runs[side] for runs in rounds] for side in sides)
    with bench.start([bench.hookline, "diff", *base, "--vs", *new, "--metric", metric,
                      "--fail-above", "5"]) as diff:
        diff.communicate()
    if diff.returncode not in (0, 1):
        raise BenchError(f"hookline diff ended with status {diff.returncode}")
    return diff.returncode == 1


def alarms(bench: Workbench, rounds: list[Round], pairs: list[tuple[str, str]],
           metric: str) -> list[bool]:
    return [gate_fails(bench, rounds[first:first + RUNS_A_SIDE], sides, metric)
            for first in range(len(rounds) - RUNS_A_SIDE + 1) for sides in pairs]


def noise(bench: Workbench, rounds: list[Round], metric: str) -> float:
    """The standard deviation of the unchanged runs, as a share of the mean."""
    pairs = [json.loads(bench.run([bench.hookline, "diff", runs["base"], "--vs", runs["same"],
                                   "--metric", metric, "--format", "json"]))["judged"]
             for runs in rounds]
    values: list[float] = [pair[side] for pair in pairs for side in ("base", "new")]
    return statistics.stdev(values) / statistics.mean(values)


def measure(bench: Workbench) -> Iterator[Table]:
    table = Table("The gate at 5%, five real runs a side", ["noise", "trials", "false", "caught"])
    rounds = record_rounds(bench)
    table.notes.append(f"each trial is five consecutive rounds of {len(rounds)}, so trials "
                       f"overlap; load {os.getloadavg()[0]:.1f} after recording")
    for metric in ("wall", "cpu"):
        unchanged = alarms(bench, rounds, UNCHANGED, metric)
        false = statistics.mean(unchanged)
        caught = statistics.mean(alarms(bench, rounds, SLOWED, metric))
        table.row(f"--metric {metric}", f"{noise(bench, rounds, metric):.1%}", str(len(unchanged)),
                  f"{false:.1%}", f"{caught:.1%}")
        table.target(f"{metric}: under 2% false alarms", f"{false:.1%}", false < 0.02)
        table.target(f"{metric}: catches 20% more work at least 95% of the time", f"{caught:.1%}",
                     caught >= 0.95)
    yield table
