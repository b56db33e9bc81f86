"""Many real ranks on one machine: one record file, and exact counts."""

from collections.abc import Iterator

from bench.table import Table, ratio
from bench.topics.mpi import build
from bench.workbench import Command, Workbench
from bench.workloads import ENVIRONMENT, MPIRUN

RANKS = 64
STEPS = 20
CALLS = ("MPI_Sendrecv", "MPI_Allreduce")


def job_s(bench: Workbench, around_job: Command = (), around_rank: Command = ()) -> float:
    variables = [f"{name}={value}" for name, value in ENVIRONMENT.items()]
    return bench.wall_ms(["env", *variables, *around_job, *MPIRUN, "-np", str(RANKS),
                          *around_rank, "./ring", str(STEPS)]) / 1e3


def measure(bench: Workbench) -> Iterator[Table]:
    build(bench, "mpicc", "ring.c", "ring")
    table = Table(f"{RANKS} ranks on one machine, one run each", ["s", "/ floor", "KiB"])
    bare_s = job_s(bench)
    table.row("floor: no tool", f"{bare_s:.1f}", ratio(bare_s, bare_s), "")
    for form in ("hookline run mpirun", "mpirun hookline run"):
        recorder, run = bench.recorder()
        seconds = (job_s(bench, around_job=recorder) if form.startswith("hookline")
                   else job_s(bench, around_rank=recorder))
        records = list(run.rglob("*.rec"))
        table.row(form, f"{seconds:.1f}", ratio(seconds, bare_s),
                  f"{sum(record.stat().st_size for record in records) / 1024:.0f}")
        table.target(f"{form} gives one record file", str(len(records)), len(records) == 1)

        mpi = bench.report(run)["mpi"]
        counts = [row["calls"] for row in mpi["calls"] if row["name"] in CALLS]
        sent = {(row["rank"], row["peer"]): row["sent_messages"]
                for row in mpi["peers"] if row["sent_messages"]}
        table.target(f"{RANKS * STEPS} of each call, and {STEPS} messages to each next rank",
                     f"{counts} calls, {sum(sent.values())} messages",
                     counts == [RANKS * STEPS] * len(CALLS)
                     and sent == {(rank, (rank + 1) % RANKS): STEPS for rank in range(RANKS)})
    yield table
