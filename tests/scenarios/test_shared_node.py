"""A job in a folder like /tmp, on a node that it shares with another user."""

import contextlib
import ctypes
import os
import pathlib
import re
import shutil
import socket
import subprocess

import pytest

import harness
from harness import hookline, named, record, report, started, wait_until
from unharmed import NOBODY, only_line

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")

HELD_NAME = "another process holds the keeper's name"
ZSTD_MAGIC = bytes.fromhex("28b52ffd")


@pytest.fixture(autouse=True)
def public_folder(scratch):
    scratch.chmod(0o1777)


@pytest.fixture
def program(build):
    return build("awkward/stepwise.c", *harness.LINKED)


@contextlib.contextmanager
def as_stranger():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


def give_away(*paths):
    for path in paths:
        os.lchown(path, NOBODY, NOBODY)


def rank(number, count=2):
    """With these, the session and so the keeper's name are the same each time."""
    return {"PMI_RANK": str(number), "PMI_SIZE": str(count), "PMI_JOBID": os.getcwd()}


@contextlib.contextmanager
def stepping(program, *options, env=None):
    with started(harness.HOOKLINE, "run", *options, program, stdin=subprocess.PIPE,
                 env=env) as job:
        assert job.stdout.readline() == "stepped\n"
        yield job


def finish(job):
    log = job.communicate("", timeout=60)[1]
    assert job.returncode == 7, log
    return log


def keeper_name(scratch):
    """The abstract name of the one keeper that this test has started."""
    (keeper,) = harness.keepers(scratch)
    inode = os.readlink(f"/proc/{keeper}/fd/3").removeprefix("socket:[").rstrip("]")
    rows = map(str.split, pathlib.Path("/proc/net/unix").read_text().splitlines())
    return "\0" + next(row[7] for row in rows if row[6] == inode)[1:]


def steps(run):
    return named(report(run)["regions"], "step")["calls"]


def test_a_keeper_hangs_up_on_a_stranger(program, scratch):
    with stepping(program, "-o", "run", "--quiet") as job:
        name = keeper_name(scratch)
        with as_stranger(), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
            stranger.settimeout(30)
            stranger.connect(name)
            assert stranger.recv(1) == b""  # its own user's connection would wait for a request
        finish(job)
    assert steps("run") == 1000


def test_ranks_are_recorded_though_a_stranger_holds_the_keepers_name(program, scratch):
    with stepping(program, "-o", "run", env=rank(0)) as job:
        name = keeper_name(scratch)
        assert HELD_NAME not in finish(job)
    assert wait_until(lambda: not harness.keepers(scratch))
    shutil.rmtree("run")
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as squatter:
        with as_stranger():
            squatter.bind(name)
            squatter.listen(64)
        with (stepping(program, "-o", "run", env=rank(0)) as first,
              stepping(program, "-o", "run", env=rank(1)) as second):
            assert "another user holds" in only_line(hookline("stacks", "run").stderr)
            assert HELD_NAME in finish(first) and finish(second) == ""
        squatter.setblocking(False)
        heard = []
        with contextlib.suppress(BlockingIOError):
            while True:
                with squatter.accept()[0] as visitor:
                    heard.append(visitor.recv(1))
    assert set(heard) == {b""}
    assert len(list(scratch.glob("run/*.keeper*.rec"))) == 2
    assert [named(report("run", "--rank", each)["regions"], "step")["calls"]
            for each in (0, 1)] == [1000, 1000]


def test_a_strangers_signpost_and_run_are_passed_over(program, scratch):
    with stepping(program, env=rank(0)) as job:
        (signpost,) = scratch.glob(".hookline-*")
        finish(job)
    assert wait_until(lambda: not harness.keepers(scratch))
    theirs = scratch / "hookline-stepwise-1"
    signpost.write_text(theirs.name + "\n")
    give_away(signpost, theirs, *theirs.iterdir())
    before = sorted(theirs.iterdir())
    with stepping(program, env=rank(0)) as job:
        assert "hookline-stepwise-2" in finish(job)
    os.utime(theirs / "run.id", (2**32, 2**32))
    assert "hookline-stepwise-2" in harness.report_text()
    assert steps(theirs) == 1000
    assert sorted(theirs.iterdir()) == before, "a profile.db may hold the reader's source files"


@pytest.mark.parametrize("name", ["folder", "link", "link/"])
def test_a_strangers_folder_or_link_is_refused_for_a_run(name, scratch):
    os.mkdir("folder")
    os.mkdir("mine")
    os.symlink("mine", "link")
    give_away("folder", "link")
    result = hookline("run", "-o", name, "touch", "ran")
    assert result.returncode != 0 and "belongs to another user" in only_line(result.stderr)
    assert not os.listdir("folder") and not os.listdir("mine") and not os.path.exists("ran")


def test_a_colleagues_folder_elsewhere_is_used(program):
    os.makedirs("project/run")
    give_away("project", "project/run")
    assert hookline("run", "-o", "project/run", program).returncode == 7
    assert os.path.exists("project/run/profile.db")


def test_only_ones_own_links_lead_an_export_elsewhere(program, scratch):
    record("--quiet", program, status=7)
    os.mkdir("mine")
    thesis = scratch / "mine/thesis"
    thesis.write_text("years of work")
    os.symlink(thesis, "page.html")
    os.symlink("mine", "profiles")
    give_away("page.html", "profiles")
    assert "another user" in only_line(hookline("html", "run", "-o", "page.html").stderr)
    assert hookline("export", "run", "--to", "drhook", "-o", "profiles").returncode != 0
    assert os.listdir("mine") == ["thesis"] and thesis.read_text() == "years of work"
    os.symlink(thesis, "own.html")
    assert hookline("html", "run", "-o", "own.html").returncode == 0
    assert "<html" in thesis.read_text()


def unpacked_frames(stored):
    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_findFrameCompressedSize.restype = zstd.ZSTD_decompress.restype = ctypes.c_ssize_t
    size = ctypes.c_size_t
    room = ctypes.create_string_buffer(1 << 22)
    for match in re.finditer(re.escape(ZSTD_MAGIC), stored):
        rest = stored[match.start():]
        packed = zstd.ZSTD_findFrameCompressedSize(rest, size(len(rest)))
        count = zstd.ZSTD_decompress(room, size(len(room)), rest, size(max(packed, 0)))
        yield ctypes.string_at(room, max(count, 0))


def test_a_run_keeps_to_the_umask_and_stores_no_other_variables(program, scratch):
    secret = "correct-horse-battery"
    names = ("API_TOKEN", "HOOKLINE_TOKEN", "SLURM_JWT", "OMPI_MCA_token", "DR_HOOK_TOKEN")
    record("--trace", program, status=7, umask=0o077, env=dict.fromkeys(names, secret))
    files = list((scratch / "run").iterdir())
    assert {".rec", ".db", ".trace"} <= {path.suffix for path in files}
    assert [path for path in [scratch / "run", *files] if path.stat().st_mode & 0o077] == []
    for path in files:
        stored = path.read_bytes()
        contents = b"".join(unpacked_frames(stored))
        assert secret.encode() not in stored + contents
        assert path.suffix != ".rec" or os.fsencode(program) in contents
