"""Records the programs of tests/programs/mpi, and reads what their ranks say of themselves."""

import dataclasses
import os
import pathlib

import harness


def said(folder, rank):
    lines = (pathlib.Path(folder) / f"said.{rank}").read_text().splitlines()
    return [line.split() for line in lines]


@dataclasses.dataclass
class Job:
    folder: pathlib.Path
    output: str
    log: str

    def report(self, *words):
        return harness.report(self.folder / "run", *words)

    def text(self, *words):
        return harness.report_text(self.folder / "run", *words)

    def spans(self, rank, scene=None):
        """When the rank entered and left the calls of a scene, or of all scenes."""
        return [(float(entered), float(left)) for name, entered, left in said(self.folder, rank)
                if scene in (name, None)]

    def seconds_inside(self, scene, rank):
        return sum(left - entered for entered, left in self.spans(rank, scene))

    def seconds_ahead(self, scene, rank, late_rank):
        """For how long the rank was in the scene's calls before the late rank entered its own."""
        pairs = zip(self.spans(rank, scene), self.spans(late_rank, scene))
        return sum(max(0, min(left, late) - entered) for (entered, left), (late, _) in pairs)


def record_job(folder, mpi, ranks, *command, options=()):
    """Needs nothing of the `scratch` fixture, which a shared fixture runs without."""
    folder = pathlib.Path(folder).resolve()
    folder.mkdir(exist_ok=True)
    unset = [f"--unset={name}" for name in os.environ if name.startswith(("HOOKLINE", "DR_HOOK"))]
    result = harness.run("env", *unset, harness.HOOKLINE, "run", "-o", "run", *options,
                         *mpi.launch(ranks), *command, cwd=folder, env=harness.ENVIRONMENT)
    assert result.returncode == 0, result.stderr
    return Job(folder, result.stdout, result.stderr)


def delays(build, mpi):
    return build("mpi/delays.c", *harness.LINKED, mpi=mpi)


def where(rows, **wanted):
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def total_wait(rows, **wanted):
    return sum(row["wait_s"] for row in where(rows, **wanted))


def calls_and_bytes(rows):
    totals = {}
    for row in rows:
        calls, size = totals.get(row["name"], (0, 0))
        totals[row["name"]] = (calls + row["calls"], size + row["bytes"])
    return totals


def traffic(document):
    return {(row["rank"], row["peer"]): (row["sent_messages"], row["sent_bytes"],
                                         row["received_messages"], row["received_bytes"])
            for row in document["mpi"]["peers"]}


def assert_blamed(job, scene, rank, late_rank, **expected):
    """Gives the scene's one wait of that rank for the other, which is right to within 15%.

    A rank that loses its core stays in a call after its partner has arrived. That time may count
    as a wait or not, and so may a time slice at the start.
    """
    waits = job.report()["waits"]
    site = {"function": expected.pop("function", scene), "rank": rank, "for_rank": late_rank}
    rows = where(waits, **site)
    assert rows, f"no wait with {site} among {waits}"
    row = rows[0]
    least, most = job.seconds_ahead(scene, rank, late_rank), job.seconds_inside(scene, rank)
    assert 0.85 * least - 0.01 <= row["wait_s"] <= 1.15 * most, row
    assert {key: row[key] for key in ("kind", *expected)} == {"kind": "mpi", **expected}, row
    return row
