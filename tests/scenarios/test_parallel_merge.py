"""However a merge is shared out, and whatever becomes of its workers, the profile is the same."""

import contextlib
import os
import pathlib
import re
import signal
import sqlite3

import pytest

import harness
from harness import HOOKLINE, hookline

GENERATOR = harness.BUILD / "bench/generator/generate_run"
MPICH = harness.Mpi("mpich")


def tables(run):
    with contextlib.closing(sqlite3.connect(f"{run}/profile.db")) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}


def merged(run, *options, launcher=(), env=None):
    """What the merge said, and all that it stored."""
    pathlib.Path(run, "profile.db").unlink(missing_ok=True)
    result = harness.run(*launcher, HOOKLINE, "merge", run, *options, env=env)
    assert result.returncode == 0, result.stderr
    assert not list(pathlib.Path(run).glob(".merge*"))
    return result.stdout + result.stderr, tables(run)


def views(run):
    listed = hookline("report", "--help").stdout.split("Views:")[1].split("Examples:")[0]
    names = [line.split()[0] for line in listed.strip().splitlines()]
    assert "waits" in names
    return {name: harness.report(run, "--view", name,
                                 *(("--function", "main") if name == "callers" else ()))
            for name in names}


def as_rank(rank, count):
    return {"PMI_RANK": str(rank), "PMI_SIZE": str(count), "PMI_JOBID": str(os.getpid())}


def generated(folder, ranks):
    result = harness.run(GENERATOR, folder, ranks, 4)
    assert result.returncode == 0, result.stderr
    return pathlib.Path(folder)


@pytest.fixture(scope="module")
def unlike_ranks(build, tmp_path_factory):
    """Each rank is another program, so no worker's numbers are the run's."""
    folder = tmp_path_factory.mktemp("unlike")
    commands = [(build("io_calls.c", *harness.LINKED),),
                (build("counted/calls.c", "-pg", "-pthread"), "serial", "crash"),
                (build("threads/delays.c", "-fopenmp"), "at_barrier"),
                (build("footprint/shapes.c", "-pthread", *harness.LINKED), "exec", "mesh")]
    for rank, command in enumerate(commands):
        harness.run(HOOKLINE, "run", "-o", "run", *command, cwd=folder,
                    env={**as_rank(rank, len(commands)), "SLURMD_NODENAME": f"node{rank}"})
    assert harness.wait_until(lambda: not harness.keepers(folder))
    said, alone = merged(folder / "run")
    assert "workers" not in said
    return folder / "run", alone


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    run = generated(tmp_path_factory.mktemp("large") / "run", 160)
    said, alone = merged(run, "--jobs", "1")
    assert "workers" not in said
    return run, alone


def test_any_number_of_workers_gives_the_same(unlike_ranks):
    run, alone = unlike_ranks
    assert len(alone["processes"]) == 4
    assert all(alone[name] for name in ("io", "call_arcs", "waits", "trace_events", "endings"))
    shown = views(run)
    for jobs in (2, 3):
        said, stored = merged(run, "--jobs", jobs)
        assert f"with {jobs} workers" in said
        assert stored == alone
    assert views(run) == shown


def test_a_launchers_ranks_share_the_merge(unlike_ranks, mpi):
    run, alone = unlike_ranks
    said, stored = merged(run, launcher=mpi.launch(3))
    assert stored == alone
    # On a busy machine a rank may miss the roll call.
    assert re.search(r"Merged 4 records .* with [23] workers", said)


def test_a_hang_is_diagnosed_across_workers(build):
    harness.require(MPICH.launcher)
    harness.record("--quiet", "--hang-after", "0.3s", "--kill-on-hang", *MPICH.launch(2),
                   build("cases/mpi_deadlock.c", mpi=MPICH), status=124)
    assert harness.wait_until(lambda: not harness.keepers(pathlib.Path.cwd()))
    alone = merged("run")[1]
    assert "deadlock" in alone["hang"][0][0]
    assert merged("run", "--jobs", "2")[1] == alone


def test_damage_is_told_whoever_meets_it():
    record = sorted(generated("run", 12).glob("*.rec"))[1]
    data = bytearray(record.read_bytes())
    data[len(data) // 2] ^= 1
    record.write_bytes(data)
    alone = merged("run")[1]
    assert len(alone["processes"]) == 11 and alone["records"][1][-1] == "is damaged"
    assert merged("run", "--jobs", "3")[1] == alone
    assert merged("run", launcher=MPICH.launch(3))[1] == alone


def kill_a_worker(run):
    """What the merge then says. On a busy machine it may be over before the blow."""
    with harness.started(HOOKLINE, "merge", run, "--jobs", "2") as merge:
        children = pathlib.Path(f"/proc/{merge.pid}/task/{merge.pid}/children")
        harness.wait_until(lambda: merge.poll() is not None or children.read_text())
        merge.send_signal(signal.SIGSTOP)
        with contextlib.suppress(OSError, IndexError):
            os.kill(int(children.read_text().split()[0]), signal.SIGKILL)
        merge.send_signal(signal.SIGCONT)
        said = merge.communicate(timeout=60)[1]
    assert merge.returncode == 0, said
    return said


def test_a_worker_that_is_killed_is_replaced(large):
    run, alone = large
    assert any("1 of 2 workers died" in kill_a_worker(run) for _ in range(10))
    assert tables(run) == alone


def test_ranks_that_never_start_are_not_needed(large):
    assert merged(large[0], env=as_rank(2, 3))[1] == large[1]


@pytest.mark.parametrize("value", ["0", "-2", "two", "2x", ""])
def test_jobs_must_be_a_count(value):
    result = hookline("merge", "run", f"--jobs={value}")
    assert result.returncode == 2 and "--jobs needs" in result.stderr
