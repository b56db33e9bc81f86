"""What watching costs a job, and how long `hookline stacks` takes."""

import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from bench import workloads
from bench.rounds import interleave, medians
from bench.table import Table, ratio
from bench.workbench import BenchError, Workbench

ROUNDS = 4
LONGEST_STACKS_MS = 1000
LARGEST_SLOWDOWN = 0.02
ALONE = "floor: nobody watches"
AGAIN = "the same again, which shows the noise"
WATCHED = "top looks twice a second"


def progress(job: "subprocess.Popen[str]") -> tuple[float, float]:
    assert job.stdin and job.stdout
    print(file=job.stdin, flush=True)
    seconds, rounds = job.stdout.readline().split()
    return float(seconds), float(rounds)


def pace(job: "subprocess.Popen[str]", meanwhile: Callable[[], object]) -> float:
    started_s, started_rounds = progress(job)
    meanwhile()
    ended_s, ended_rounds = progress(job)
    return (ended_rounds - started_rounds) / (ended_s - started_s)


def measure_slowdown(bench: Workbench) -> Table:
    bench.compile_c("steady", ["steady.c"])
    recorder, run = bench.recorder()
    with bench.start([*recorder, "./steady"]) as job:
        progress(job)
        idle = partial(pace, job, partial(time.sleep, 1))
        watch = partial(pace, job, partial(bench.run, [bench.hookline, "top", "--once", run]))
        paces = interleave({ALONE: idle, WATCHED: watch, AGAIN: idle}, ROUNDS)
    table = Table("A job's pace while it is watched, rounds/s", ["median", "/ floor"])
    floor = median(paces[ALONE])
    for label, values in paces.items():
        table.row(label, f"{median(values):.0f}", ratio(median(values), floor))
    slowdown = 1 - median(paces[WATCHED]) / floor
    noise = abs(1 - median(paces[AGAIN]) / floor)
    table.target(f"slower by under {LARGEST_SLOWDOWN:.0%}, or by no more than the noise",
                 f"{slowdown:.1%}", slowdown < max(LARGEST_SLOWDOWN, noise))
    return table


def wait_for_steps(job: "subprocess.Popen[str]") -> None:
    assert job.stdout
    if not any(line.split()[:1] == ["Step"] for line in job.stdout):
        raise BenchError("LAMMPS ended before its first step")


def time_commands(bench: Workbench, run: Path) -> dict[str, float]:
    hookline = str(bench.hookline)
    return medians({"floor: hookline --version": partial(bench.wall_ms, [hookline, "--version"]),
                    "hookline stacks": partial(bench.wall_ms, [hookline, "stacks", run]),
                    "hookline report": partial(bench.wall_ms, [hookline, "report", run])}, 3)


def measure_answers(bench: Workbench) -> Table:
    recorder, run = bench.recorder()
    lammps = ["stdbuf", "-oL", "lmp", "-in", workloads.SLAB_INPUT, "-log", "none"]
    with bench.start([*recorder, *workloads.MPIRUN, *map(str, lammps), "-var", "steps", "150"],
                     workloads.ENVIRONMENT) as job:
        wait_for_steps(job)
        wall_ms = time_commands(bench, run)
        job.communicate()
    table = Table("Answers about 2 busy ranks of LAMMPS, ms", ["wall", "/ floor"])
    for label, cost in wall_ms.items():
        table.row(label, f"{cost:.0f}", ratio(cost, next(iter(wall_ms.values()))))
    stacks_ms = wall_ms["hookline stacks"]
    table.target("stacks answers within a second", f"{stacks_ms:.0f} ms",
                 stacks_ms < LONGEST_STACKS_MS)
    return table


def measure(bench: Workbench) -> Iterator[Table]:
    yield measure_slowdown(bench)
    yield measure_answers(bench)
