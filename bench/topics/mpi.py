"""What recording adds to the briefest MPI calls, beside EZTrace."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from bench.rounds import interleave
from bench.table import Table, ratio
from bench.workbench import PROGRAMS, BenchError, Command, Workbench
from bench.workloads import ENVIRONMENT, MPIRUN

ROUNDS = 3
BATCHES = 51
RANKS = 2
# An entry and an exit, each with a timestamp, take no less in an OTF2 trace.
LEAST_TRACE_BYTES_A_CALL = 16

BARE = "no tool"
FLOOR = "floor: two reads of the cycle counter a call"
HOOKLINE = "Hookline"
EZTRACE = "peer: EZTrace"


@dataclass(frozen=True)
class Loop:
    title: str
    program: str
    mode: str
    steps_in_a_batch: int
    calls_in_a_step: tuple[str, ...]

    @property
    def steps(self) -> int:
        return BATCHES * self.steps_in_a_batch


TEST = Loop("Added to a failing MPI_Test, ns", "c", "test", 4000, ("MPI_Test",))
FORTRAN_TEST = Loop("Added to a failing MPI_Test from Fortran, ns", "fortran", "test", 4000,
                    ("MPI_Test",))
PING_PONG = Loop("Added to an 8-byte round trip (four calls), ns", "c", "ping-pong", 1000,
                 ("MPI_Send", "MPI_Recv"))


def check_counts(bench: Workbench, run: Path, loop: Loop) -> None:
    sites = bench.report(run).get("mpi", {}).get("sites", [])
    for name in loop.calls_in_a_step:
        counted = sum(site["calls"] for site in sites if site["name"] == name and site["line"])
        if counted != RANKS * loop.steps:
            raise BenchError(f"{run} counts {counted} calls of {name} at known sites, "
                             f"not {RANKS * loop.steps}")


def check_trace(trace: Path, loop: Loop) -> None:
    definitions = b"".join(path.read_bytes() for path in trace.rglob("*.def")).lower()
    event_bytes = sum(path.stat().st_size for path in trace.rglob("*.evt"))
    calls = RANKS * loop.steps * len(loop.calls_in_a_step)
    if (event_bytes < calls * LEAST_TRACE_BYTES_A_CALL
            or not all(name.lower().encode() in definitions for name in loop.calls_in_a_step)):
        raise BenchError(f"{trace} does not hold {calls} calls of "
                         f"{' and '.join(loop.calls_in_a_step)}, so EZTrace was not tracing them")


def launch(bench: Workbench, loop: Loop, program: str, around_job: Command = (),
           around_rank: Command = ()) -> float:
    output = bench.run([*around_job, *MPIRUN, *around_rank, f"./{program}", loop.mode,
                        str(BATCHES), str(loop.steps_in_a_batch)], ENVIRONMENT)
    figure = re.search(r"^ns (\S+)$", output, re.MULTILINE)
    if not figure:
        raise BenchError(f"{program} printed no time:\n{output[-500:]}")
    return float(figure[1])


def recorded_ns(bench: Workbench, loop: Loop) -> float:
    recorder, run = bench.recorder()
    step_ns = launch(bench, loop, loop.program, around_job=recorder)
    check_counts(bench, run, loop)
    return step_ns


def traced_ns(bench: Workbench, loop: Loop) -> float:
    trace = bench.folder / "trace"
    step_ns = launch(bench, loop, loop.program,
                     around_rank=["eztrace", "-t", "openmpi", "-o", trace])
    check_trace(trace, loop)
    shutil.rmtree(trace)
    return step_ns


def compare(bench: Workbench, loop: Loop) -> Table:
    cases = {BARE: partial(launch, bench, loop, loop.program),
             HOOKLINE: partial(recorded_ns, bench, loop),
             EZTRACE: partial(traced_ns, bench, loop)}
    if loop.program == "c":
        cases = {FLOOR: partial(launch, bench, loop, "floor"), **cases}
    step_ns = interleave(cases, ROUNDS)
    bare_ns = step_ns.pop(BARE)
    added_ns = {label: median(own - bare for own, bare in zip(rounds, bare_ns))
                for label, rounds in step_ns.items()}

    table = Table(loop.title, ["added", "/ floor", "/ peer"])
    for label, added in added_ns.items():
        table.row(label, f"{added:.1f}", ratio(added, added_ns.get(FLOOR)),
                  ratio(added, added_ns[EZTRACE]))
    table.notes.append(f"Open MPI, {RANKS} ranks; each round's bare run subtracted; "
                       "every call count was exact")
    own = added_ns[HOOKLINE]
    table.target("at most a third of EZTrace's cost", f"{ratio(own, added_ns[EZTRACE])} of it",
                 own <= added_ns[EZTRACE] / 3)
    if FLOOR in added_ns:
        table.target("aim: at most twice the floor", f"{ratio(own, added_ns[FLOOR])} times",
                     own <= 2 * added_ns[FLOOR])
    return table


def build(bench: Workbench, compiler: str, source: str, program: str, *flags: str) -> None:
    bench.run([shutil.which(f"{compiler}.openmpi") or compiler, "-O2", "-g", *flags,
               PROGRAMS / source, "-o", program])


def measure(bench: Workbench) -> Iterator[Table]:
    build(bench, "mpicc", "mpi_calls.c", "c")
    build(bench, "mpicc", "mpi_calls.c", "floor", "-DFLOOR")
    build(bench, "mpif90", "mpi_test.f90", "fortran")
    for loop in (TEST, FORTRAN_TEST, PING_PONG):
        yield compare(bench, loop)
