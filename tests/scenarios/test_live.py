"""Looking into a job while it runs: stacks, top and report."""

import contextlib
import json
import os
import pathlib
import re
import shlex
import signal

import pytest

import harness
import jobs


@pytest.fixture
def waiting_ranks(build):
    """waiting_ranks(nodes) starts a rank on each, blocked in a read, until the test ends."""
    with contextlib.ExitStack() as stack:
        def start(*nodes):
            ranks = [stack.enter_context(jobs.waiting(jobs.rank_program(build), "wait", "return",
                                                      env=jobs.as_rank(rank, len(nodes), node)))
                     for rank, node in enumerate(nodes)]
            assert harness.wait_until(
                lambda: len(list(pathlib.Path().glob("run/*.rec"))) == len(set(nodes)))
            return ranks
        yield start


@contextlib.contextmanager
def watched_job(build, mpi):
    harness.require(mpi.launcher)
    program = build("jobs/watched.c", *harness.LINKED, mpi=mpi)
    with jobs.waiting(harness.HOOKLINE, "run", "-o", "run", *mpi.launch(3), program) as job:
        try:
            yield
        finally:
            pathlib.Path("stop").touch()
        assert job.wait(30) == 0


def look(*words, node=None):
    result = harness.hookline(*words, env={"SLURMD_NODENAME": node} if node else None)
    assert result.returncode == 0, result.stderr
    return result.stdout


def stacks(*words, node=None):
    return json.loads(look("stacks", "--format", "json", *words, node=node))


def ranks_in(document, function):
    return [row["ranks"] for row in document["tree"] if row["function"] == function]


def refusal(*words):
    result = harness.hookline(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    return result.stderr


class Terminal:
    """A tmux server of the test's own."""

    def __call__(self, *words):
        result = harness.run("tmux", "-S", "tmux.socket", "-f", "/dev/null", *words)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self, *command):
        script = f"{shlex.join(map(str, command))}; echo status $?; read line"
        self("new-session", "-d", "-x", "100", "-y", "30", "sh", "-c", script)

    def shows(self, pattern):
        found = harness.wait_until(lambda: re.search(pattern, self("capture-pane", "-p"), re.M), 30)
        assert found, self("capture-pane", "-p")


@pytest.fixture
def terminal():
    harness.require("tmux")
    if b"built without ncurses" in harness.HOOKLINE.read_bytes():
        pytest.skip("this build has no ncurses")
    tmux = Terminal()
    yield tmux
    tmux("kill-server")


@pytest.mark.noisy
def test_stacks_and_report_of_an_mpi_job(build):
    line, _ = jobs.marked_line("jobs/watched.c")
    with watched_job(build, harness.Mpi("mpich")):
        assert harness.wait_until(lambda: ranks_in(stacks(), "MPI_Recv") == [[1, 2]])
        assert re.search(rf"^main +watched.c:{line} +ranks 1-2\b.*\nMPI_Recv\n +with rank 0, tag 7",
                         look("stacks"), re.M)
        assert {row["rank"] for row in stacks("--rank", "0,2")["threads"]} == {0, 2}
        assert "from 0 to 2" in refusal("stacks", "--rank", "3")

        first, second = harness.report(), harness.report()
        assert first["run"]["running"] and first["run"]["wall_s"] < second["run"]["wall_s"]
        assert "still-running" in harness.note_kinds(first)
        assert "unfinished" not in harness.note_kinds(first)
        assert not first["mpi"]["leaks"]
        assert harness.report_text().startswith("watched: still running, 3 ranks")
    jobs.settle()
    assert not harness.report()["run"]["running"]
    assert "has ended" in refusal("stacks") and "has ended" in refusal("top", "run")


@pytest.mark.noisy
def test_top_on_a_terminal(build, terminal):
    with watched_job(build, harness.Mpi("openmpi")):
        terminal.start(harness.HOOKLINE, "top")
        terminal.shows(r"^2 in MPI_Recv, 1 computing")
        terminal.shows(r"^ +0 +computing .* steps ")
        terminal.shows(r"MPI_Allreduce +\d+ \S")
        terminal.shows(r"Live communicators: 9$")
        terminal("send-keys", "r")
        terminal.shows(r"WHERE\n +2 .*\n +1 .*\n +0 ")
        terminal("send-keys", "End", "Up", "Enter")
        terminal.shows(r"^Rank 1, process \d+[\s\S]*^MPI_Recv\n +with rank 0, tag 7")
        terminal("resize-window", "-x", "3", "-y", "2")
        terminal("send-keys", "Left")
        terminal("resize-window", "-x", "40", "-y", "6")
        terminal.shows(r"^q quit.* of 3$")
        terminal("resize-window", "-x", "100", "-y", "30")
    terminal.shows("The job has ended")
    terminal("send-keys", "q")
    terminal.shows("^status 0")


def test_top_in_a_pipe_writes_nothing_and_shows_the_age_of_other_nodes(waiting_ranks):
    waiting_ranks("node0", "node1")
    text = look("top", node="node0")
    assert re.search(r"^ +0 +node0 +blocked .* solve +\S*read < wait_for_input", text, re.M)
    assert re.search(r"^ +1 +node1 +\d+ s ", text, re.M)
    assert "\033" not in text
    assert not list(pathlib.Path("run").glob(".orders"))


def test_other_nodes_are_asked_and_a_silent_one_is_named(waiting_ranks):
    ranks = waiting_ranks("node0", "node1", "node1", "node2")
    ranks[2].communicate("")
    document = stacks(node="node0")
    assert ranks_in(document, "wait_for_input") == [[0, 1, 3]]
    assert (document["silent_nodes"], document["ended_ranks"]) == ([], [2])

    keeper, = [pid for pid in harness.keepers(os.getcwd())
               if b"=node2\0" in pathlib.Path(f"/proc/{pid}/environ").read_bytes()]
    os.kill(keeper, signal.SIGSTOP)
    try:
        text = look("stacks", node="node0")
    finally:
        os.kill(keeper, signal.SIGCONT)
    assert re.search(r"^node2 did not answer; the stacks of rank 3 are \d+ s old", text, re.M)
    assert "node1" not in text


def test_the_command_that_a_script_runs_now_is_shown(build):
    script = '"$0" work work return; "$0" wait return'
    with jobs.waiting(harness.HOOKLINE, "run", "-o", "run", "sh", "-c", script,
                      jobs.rank_program(build)) as job:
        assert harness.wait_until(lambda: ranks_in(stacks(), "wait_for_input") == [[0]])
        assert "still-running" in harness.note_kinds(harness.report())
        job.communicate("")


def test_forbidden_ptrace_is_explained(build):
    harness.require("setpriv")
    unprivileged = ["setpriv", "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else []
    with jobs.waiting(*unprivileged, harness.HOOKLINE, "run", "-o", "run",
                      build("jobs/undumpable.c")) as job:
        assert harness.wait_until(lambda: "kernel.yama.ptrace_scope" in look("stacks"))
        job.communicate("")


@pytest.mark.parametrize("command", ["stacks", "top"])
def test_bad_input(command):
    assert "no run in this folder" in refusal(command)
    assert "cannot open the run absent" in refusal(command, "absent")
    assert "not the folder of a running job" in refusal(command, ".")
    assert "choose" in refusal(command, "--format" if command == "stacks" else "--sort", "x")


def test_another_users_run_is_refused(waiting_ranks):
    if os.geteuid() != 0:
        pytest.skip("giving a run to another user takes root")
    waiting_ranks("node0")
    os.chown("run/run.id", 65534, -1)
    assert "only that user" in refusal("stacks") and "only that user" in refusal("top")
    assert "unfinished" in harness.note_kinds(harness.report())
