"""mpirun across nodes that it reaches as through ssh, and ranks known from a launcher's words."""

import os

import pytest

import cluster
import harness
import jobs
import ranks
from cluster import on_both
from test_trace import read_trace

pytestmark = pytest.mark.runtime

LAUNCHES = {"openmpi": "mpirun.openmpi --mca plm_rsh_agent {agent} --host node1,node2",
            "mpich": "mpirun.mpich -launcher ssh -launcher-exec {agent} -hosts node1,node2"}


@pytest.fixture
def nodes(scratch):
    with cluster.booted(scratch) as booted:
        yield booted


def launch(nodes, mpi):
    return LAUNCHES[mpi.name].format(agent=nodes.agent)


@pytest.mark.slow
def test_settings_reach_other_nodes(build, mpi, nodes):
    for name in ("ocean", "ice"):
        nodes.install(name, build("measured/imbalance.c", mpi=mpi))
    mpirun = launch(nodes, mpi)

    def around(user):
        result = user.type(f"hookline run -o 'rún 1' --rate 333 {mpirun} "
                           "-np 1 ocean 0.001 : -np 1 ice 0.001")
        assert "ocean + ice: exit 0, 2 ranks" in result.stderr
        assert user.runs() == ["rún 1"]
        assert user.ranks("rún 1") == [("ocean", "node1"), ("ice", "node2")]
        assert user.report("rún 1", "--rank", 1)["run"]["rate_hz"] == 333

    def under(user):
        user.type(f"{mpirun} -np 2 hookline run ocean 0.001")
        assert [user.ranks(run) for run in user.runs()] == [on_both("ocean")]

    def around_a_script_that_forwards_variables_itself(user):
        user.write("job", "#!/bin/sh", "export OWN=kept",
                   f"{mpirun} -np 2 {'-x' if mpi.name == 'openmpi' else '-envlist'} OWN "
                   "printenv OWN",
                   "export OMPI_MCA_mca_base_env_list=OWN",
                   f"{mpirun} -np 2 sh -c 'printenv OWN; exec ocean 0.001 > /dev/null'")
        assert user.type("hookline run -q -o run ./job").stdout == "kept\n" * 4
        assert user.ranks(user.runs()[-1]) == on_both("ocean")

    nodes.play(around, under, around_a_script_that_forwards_variables_itself)


@pytest.mark.slow
@pytest.mark.noisy
def test_waits_and_traces_where_clocks_differ(build, mpi, nodes, monkeypatch):
    """On top of its monotonic clock, the second node's time of day is wrong by seconds."""
    nodes.install("delays", build("mpi/delays.c", *harness.LINKED, mpi=mpi))
    wrong_clock = build("mpi/wrong_clock.c", "-shared", "-fPIC", output="wrong_clock.so")
    user = cluster.User(nodes, "user")
    user.write("task", "#!/bin/sh",
               f'[ "$(hostname)" = node2 ] && export LD_PRELOAD="$LD_PRELOAD:{wrong_clock}"',
               "exec delays quick_meetings late_sender late_receiver quick_meetings")
    user.type(f"hookline run -q -o run --trace {launch(nodes, mpi)} -np 2 ./task")
    assert user.ranks("run") == on_both("delays")
    document = user.report("run")
    job = ranks.Job(user.folder, "", "")
    for scene, rank, meanwhile in ("late_sender", 0, "crunch"), ("late_receiver", 1, "dawdle"):
        [wait, *_] = ranks.where(document["waits"], function=scene, rank=rank, for_rank=1 - rank)
        assert wait["meanwhile"] == meanwhile
        assert 0.15 < wait["wait_s"] <= 1.15 * job.seconds_inside(scene, rank)

    monkeypatch.chdir(user.folder)
    events, messages = read_trace()
    assert [message.send for message in messages] == ["MPI_Send", "MPI_Ssend"]
    assert 0 <= messages[0].received - messages[0].sent < 0.1e9
    assert 0.15e9 < messages[1].received - messages[1].sent < 1e9
    assert max(event.end for event in events) - min(event.start for event in events) < (
        document["run"]["wall_s"] + 1) * 1e9


@pytest.mark.parametrize("job, rank, size", [
    ("PMI_JOBID", "PMI_RANK", "PMI_SIZE"), ("PMIX_NAMESPACE", "PMIX_RANK", None),
    ("PALS_APID", "PALS_RANKID", None), ("ALPS_APP_ID", "ALPS_APP_PE", "PMI_SIZE")])
def test_ranks_are_known_from_a_launchers_variables(build, job, rank, size):
    for number in (2, 0, 1):
        variables = {job: f"{os.getpid()}:{os.getcwd()}", rank: str(number), size or "UNUSED": "3"}
        harness.record(jobs.rank_program(build), "ok", number, env=variables)
    jobs.settle()
    assert [(row["rank"], row["command"][-1]) for row in harness.report("run")["ranks"]] == [
        (0, "0"), (1, "1"), (2, "2")]


def test_a_late_node_with_another_program_joins_the_run(build, scratch):
    for rank, name in enumerate(("ocean", "ice")):
        (scratch / name).symlink_to(jobs.rank_program(build))
        variables = jobs.as_rank(rank, 2, f"node{rank}")
        del variables["HOOKLINE_OUTPUT"]
        assert harness.run(f"./{name}", "ok", env=variables).returncode == 0
        jobs.settle()
    assert [row["program"] for row in harness.report()["ranks"]] == ["ocean", "ice"]
