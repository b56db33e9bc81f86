"""Recording fails midway, or its files are damaged: the program goes on, and the report tells."""

import contextlib
import json
import os
import pathlib
import shutil
import signal
import sqlite3
import subprocess

import pytest

import harness
import jobs
from unharmed import ALSO_LINKED, FLAGS, assert_holds_work, only_line


@pytest.fixture
def program(build):
    return build("awkward/work.c", *FLAGS)


@pytest.fixture(params=["around", "under", "linked"])
def recording(request, build, program):
    """A command that records in `run` a program that waits midway for the end of its input."""
    if request.param == "linked":
        return ["env", "HOOKLINE=1", "HOOKLINE_OUTPUT=run",
                build("awkward/work.c", *FLAGS, *ALSO_LINKED), "twice"]
    launcher = ["env", "PMI_RANK=0", "PMI_SIZE=1"] if request.param == "under" else []
    return [*launcher, harness.HOOKLINE, "run", "-o", "run", program, "twice"]


@contextlib.contextmanager
def midway(*command, **options):
    """The block runs while the program waits. Afterwards the program must end well."""
    with harness.started(*command, stdin=subprocess.PIPE, **options) as process:
        assert process.stdout.readline() == "ready\n"
        yield process
        output, process.errors = process.communicate(timeout=30)
    assert (process.returncode, output) == (0, "done\n"), process.errors


def only_keeper(folder):
    # A linked program does not wait for its keeper to start.
    assert harness.wait_until(lambda: list(folder.glob("run/*.rec")))
    (keeper,) = harness.keepers(folder)
    return keeper


def test_keeper_is_killed(recording, scratch):
    with midway(*recording):
        os.kill(only_keeper(scratch), signal.SIGKILL)
    assert "keeper-lost" in harness.note_kinds(assert_holds_work(seconds=0.24))


def test_stopped_keeper_is_woken_and_lets_go_of_the_log(recording, scratch):
    with midway(*recording):
        os.kill(only_keeper(scratch), signal.SIGSTOP)
    assert "keeper-lost" not in harness.note_kinds(assert_holds_work(seconds=0.24))


def test_run_folder_is_removed(recording, scratch):
    with midway(*recording) as process:
        only_keeper(scratch)
        os.rename("run", "moved")
    assert process.errors.count("cannot write") == 1
    jobs.settle()
    assert "unfinished" in harness.note_kinds(harness.report("moved"))


def test_disk_fills_up(recording, scratch):
    private = ["unshare", "--map-root-user", "--mount"]
    mount = "mkdir -p disk && mount -t tmpfs -o size=1m none disk"
    if harness.run(*private, "sh", "-c", mount).returncode != 0:
        pytest.skip("this user cannot mount a tmpfs in a namespace of its own")
    script = f'{mount} && cd disk && "$@" && "$0" report run --format json >../report.json'
    with midway(*private, "sh", "-c", script, harness.HOOKLINE, *recording) as process:
        disk = pathlib.Path(f"/proc/{process.pid}/cwd")
        assert harness.wait_until(lambda: list(disk.glob("run/*.rec")))
        # Twice, since a checkpoint that was under way gives back the room of the one before it.
        for name in ("filler", "more"):
            assert harness.run("dd", "if=/dev/zero", f"of={disk / name}", "bs=4k",
                               "count=1024").returncode == 1
    assert process.errors.count("No space left") == 1
    assert "unfinished" in harness.note_kinds(json.loads((scratch / "report.json").read_text()))


@pytest.fixture
def two_nodes(program):
    """Gives the record of rank 1, which ran on another node than rank 0."""
    for rank in (0, 1):
        harness.record(program, "once", env={
            "SLURM_JOB_ID": str(os.getpid()), "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2",
            "SLURM_PROCID": str(rank), "SLURMD_NODENAME": f"node{rank}"})
    assert harness.wait_until(lambda: not harness.keepers(pathlib.Path.cwd()))
    return pathlib.Path("run/node1.rec")


def cut(data, place):
    return data[:place]


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1:]


@pytest.mark.parametrize("damage", [cut, flipped])
def test_damaged_record_costs_only_its_node(two_nodes, damage):
    whole = two_nodes.read_bytes()
    for place in [0, 9, 30, 100, 180, 190, 210, 250, *range(400, len(whole), len(whole) // 8),
                  len(whole) - 1]:
        two_nodes.write_bytes(damage(whole, place))
        pathlib.Path("run/profile.db").unlink(missing_ok=True)
        document = assert_holds_work()
        assert [row["rank"] for row in document["ranks"]] == [0], place
        assert {"damaged-record", "missing-ranks"} <= harness.note_kinds(document), place
    assert "node1.rec" in harness.report_text("run")
    two_nodes.write_bytes(whole)
    assert harness.hookline("merge", "run").returncode == 0
    assert harness.report("run")["run"]["ranks"] == 2


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("nowhere", path)],
                         ids=["folder", "pipe", "broken-link"])
def test_record_that_is_no_file(program, make):
    harness.record("-q", program, "once")
    make("run/other.rec")
    assert "damaged-record" in harness.note_kinds(assert_holds_work())


def test_unreadable_profile_is_refused_or_merged_again(program):
    harness.record(program, "once")
    profile = pathlib.Path("run/profile.db")
    whole = profile.read_bytes()
    with contextlib.closing(sqlite3.connect("foreign.db")) as foreign:
        foreign.execute("CREATE TABLE run (name)")
    for data in (b"", b"some text\n" * 500, whole[:100], whole[:len(whole) // 2],
                 pathlib.Path("foreign.db").read_bytes()):
        profile.write_bytes(data)
        result = harness.hookline("report", profile)
        assert (result.returncode, result.stdout) == (2, "")
        assert "profile.db" in only_line(result.stderr)
        assert_holds_work()


def test_flipped_bytes_in_a_profile_never_crash_the_report(program):
    harness.record(program, "once")
    shutil.copy("run/profile.db", "copy.db")
    whole = pathlib.Path("copy.db").read_bytes()
    used = [place for place, byte in enumerate(whole) if byte]
    for place in used[::len(used) // 60]:
        pathlib.Path("copy.db").write_bytes(flipped(whole, place))
        result = harness.hookline("report", "copy.db", "--format", "json")
        assert result.returncode in (0, 2), (place, result.stderr)
        assert json.loads(result.stdout) if result.returncode == 0 else only_line(result.stderr)
