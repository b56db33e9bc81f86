"""Why a job hangs: told in its log while it does, and found afterwards."""

import os
import signal
import time

import pytest

import harness
import jobs
from harness import record, report, unwrapped

WATCHFUL = ("--quiet", "--hang-after", "0.3s", "--kill-on-hang")
FLAGS = ("-fno-optimize-sibling-calls", "-w")
OPENMPI, MPICH = harness.MPIS


def place(source, mark="HERE"):
    return f"({os.path.basename(source)}:{jobs.marked_line(source, mark)[0]})"


def diagnosis():
    jobs.settle()
    return report("run", "--view", "endings")["hang"]


def hang_of(*command):
    log = unwrapped(record(*WATCHFUL, *command, status=124, timeout=30).stderr)
    assert {entry["cause"] for entry in jobs.endings()} == {"hang"}
    return log, diagnosis()


def ranks(build, mpi, count, scenario):
    harness.require(mpi.launcher)
    return [*mpi.launch(count), build("hangs/ranks.c", *FLAGS, mpi=mpi), scenario]


def threads(build, scenario, compiler="gcc"):
    flags = FLAGS if compiler == "gcc" else (*FLAGS, "-Dnoipa=noinline")
    return [build("hangs/threads.c", "-fopenmp", *flags, compiler=compiler), scenario]


def read_until(log, wanted):
    text = ""
    for line in log:
        text += line
        if wanted in line:
            return unwrapped(text)
    pytest.fail(f"no {wanted} in {text}")


def test_two_receives(build, mpi):
    log, hang = hang_of(*mpi.launch(2), build("cases/mpi_deadlock.c", mpi=mpi))
    assert log.count("Deadlock: ranks 0-1 wait for each other") == 1
    for rank in (0, 1):
        assert (f"Rank {rank} is in MPI_Recv < culprit {place('cases/mpi_deadlock.c')}, waiting "
                f"for a message with tag 5 from rank {1 - rank}.") in log
    assert (hang["kind"], hang["suspects"]) == ("deadlock", [0, 1])


def test_two_mutexes(build):
    log, hang = hang_of(build("cases/mutex_deadlock.c", "-pthread"))
    for thread in (0, 1):
        assert (f"Thread {thread} is in pthread_mutex_lock < culprit "
                f"{place('cases/mutex_deadlock.c')}, waiting for a lock that thread {1 - thread} "
                "holds.") in log
    assert (hang["kind"], hang["suspects"]) == ("deadlock", [0])


def test_skipped_collective_on_eight_ranks(build, mpi):
    log, hang = hang_of(*ranks(build, mpi, 8, "another"))
    assert ("rank 3 skipped the MPI_Barrier that ranks 0-2,4-7 are in, or called MPI_Allreduce"
            in log)
    assert f"Rank 3 is in MPI_Allreduce < another {place('hangs/ranks.c', 'ALLREDUCE')}" in log
    assert f"0-2,4-7 are in MPI_Barrier < skipped {place('hangs/ranks.c', 'BARRIER')}" in log
    assert hang["suspects"] == [3]


@pytest.mark.parametrize("scenario, count, suspects, words", [
    ("skipped_reduce", 4, [3], "rank 3 skipped the MPI_Reduce"),
    ("passed_another", 4, [3], "rank 3 skipped the MPI_Barrier that ranks 0-2 are in"),
    ("lonely", 3, [0], "ranks 1-2 skipped the MPI_Barrier that rank 0 is in"),
    ("halves", 4, [1, 3], "in collective calls on different communicators"),
    ("roots", 2, [0, 1], "MPI_Bcast with another root"),
    ("ring", 3, [0, 1, 2], "in the cycle 0 > 1 > 2 > 0"),
    ("no_sender", 3, [0], "rank 0 has a receive with no sender"),
    ("wrong_tag", 2, [0, 1], "with tag 7 from rank 1, which has sent only others"),
    pytest.param("polls", 2, [0, 1],
                 f"Rank 1 polls in MPI_Iprobe < polls {place('hangs/ranks.c', 'POLL')}",
                 marks=pytest.mark.noisy),
    ("reads", 2, [1], f"Stalled: rank 1 has been in read < reads {place('hangs/ranks.c', 'READ')}"),
], ids=lambda value: value if isinstance(value, str) and " " not in value else "")
def test_kinds_of_hung_ranks(build, scenario, count, suspects, words):
    log, hang = hang_of(*ranks(build, MPICH, count, scenario))
    assert words in log and hang["suspects"] == suspects


@pytest.mark.parametrize("scenario, compiler, kind, words", [
    ("relocks", "gcc", "deadlock", "a lock that it holds itself"),
    ("abandoned", "gcc", "deadlock", "a lock whose holder has ended"),
    ("held_at_barrier", "gcc", "deadlock", "in omp_set_lock < held_at_barrier"),
    ("held_at_barrier", "clang", "deadlock", "in OpenMP barrier < held_at_barrier"),
    ("unposted", "gcc", "stalled", "No other thread is at work to wake it"),
])
def test_kinds_of_hung_threads(build, scenario, compiler, kind, words):
    log, hang = hang_of(*threads(build, scenario, compiler))
    assert words in log and hang["kind"] == kind


@pytest.mark.noisy
@pytest.mark.parametrize("scenario, count, words", [
    ("slow_halo", 4, "waiting for rank 3, which is in compute"),
    ("sleeper", 2, "Rank 0 has been waiting for rank 1, which is in usleep < sleeper"),
])
def test_a_slow_rank_is_no_hang(build, scenario, count, words):
    result = record(*WATCHFUL, *ranks(build, OPENMPI, count, scenario))
    log = unwrapped(result.stderr)
    assert words in log and log.count("no proof of a hang") == 1 and "eadlock" not in log
    assert (result.stdout, diagnosis()) == ("done\n", None)


@pytest.mark.runtime
@pytest.mark.parametrize("scenario", ["works_between_polls", "tasks_between_polls", "listeners"])
def test_ranks_that_work_get_no_word(build, scenario):
    result = record(*WATCHFUL, *ranks(build, MPICH, 2, scenario))
    assert (result.stdout, result.stderr) == ("done\n", "")


@pytest.mark.runtime
@pytest.mark.parametrize("scenario", ["slow_holder", "idle_pool", "sleeps", "reads_child"])
def test_threads_that_work_get_no_word(build, scenario):
    result = record(*WATCHFUL, "sh", "-c", '"$0" "$1" | cat', *threads(build, scenario))
    assert (result.stdout, result.stderr) == ("done\n", "")


def test_the_job_goes_on_and_is_told_once(build):
    with harness.started(harness.HOOKLINE, "run", "-o", "run", "-q", "--hang-after", "0.2s",
                         *threads(build, "relocks")) as job:
        assert "Deadlock" in read_until(job.stderr, "The job goes on")
        time.sleep(0.8)
        assert job.poll() is None
        job.terminate()
        assert "Deadlock" not in job.stderr.read()
    assert diagnosis()["kind"] == "deadlock"


def test_time_limit_gets_the_same_analysis(build, mpi):
    with harness.started(harness.HOOKLINE, "run", "-o", "run", "--checkpoint", "0.3s",
                         *mpi.launch(2), build("cases/mpi_deadlock.c", mpi=mpi)) as job:
        assert jobs.saved()
        assert harness.wait_until(lambda: report("run", "--view", "endings")["hang"], 30)
        job.terminate()
        assert "Deadlock: ranks 0-1 wait for each other" in job.communicate()[1]
    assert diagnosis()["suspects"] == [0, 1]


def test_a_crash_that_leaves_ranks_waiting_is_no_hang(build):
    harness.hookline("run", "-o", "run", "-q", *OPENMPI.launch(2),
                     build("cases/mpi_segv.c", mpi=OPENMPI))
    assert diagnosis() is None


def test_nodes_agree_through_the_run_folder(build):
    """Under the launcher, with each rank on a node of its own."""
    on_own_node = ["sh", "-c", 'SLURMD_NODENAME=node$PMIX_RANK exec "$@"', "sh"]
    result = harness.run(*OPENMPI.launch(2), *on_own_node, harness.HOOKLINE, "run", "-o", "run",
                         *WATCHFUL, build("cases/mpi_deadlock.c", mpi=OPENMPI))
    assert (result.returncode, result.stderr.count("Deadlock")) == (124, 1)
    assert {(entry["node"], entry["cause"]) for entry in jobs.endings()} <= {("node0", "hang"),
                                                                             ("node1", "hang")}
    assert diagnosis()["suspects"] == [0, 1]


def test_a_suspended_program_is_not_stalled():
    with jobs.waiting(harness.HOOKLINE, "run", "-o", "run", "-q", "--hang-after", "1s",
                      "--kill-on-hang", "/usr/bin/python3", "-c",
                      "print('ready', flush=True); input()") as job:
        os.killpg(job.pid, signal.SIGSTOP)
        time.sleep(1.5)
        os.killpg(job.pid, signal.SIGCONT)
        assert job.communicate("\n") == ("", "") and job.returncode == 0
