"""Jobs under a real Slurm with two nodes. They share one cluster, and so one test."""

import re

import pytest

import cluster
import harness
import slurm
from cluster import on_both
from harness import note_kinds, unwrapped
from jobs import causes, told

pytestmark = [pytest.mark.noisy, pytest.mark.runtime, pytest.mark.slow]


def under_srun(user):
    result = user.type("srun --quiet -N2 hookline run mpich 0.001")
    assert result.stderr.splitlines() == ["hookline: recording in hookline-mpich-1; afterwards, "
                                          "run: hookline report hookline-mpich-1"]
    assert sorted(line.split()[0] for line in result.stdout.splitlines()) == ["0", "1"]
    assert user.runs() == ["hookline-mpich-1"]
    assert user.ranks("hookline-mpich-1") == on_both("mpich")


def a_merge_under_srun(user):
    user.type("srun -N2 hookline run -o run mpich 0.001")
    alone = user.report("run")
    assert "Merged 2 records" in user.type("srun -N2 hookline merge run").stdout
    assert user.report("run") == alone


def around_srun_with_pmix(user):
    result = user.type("hookline run -o run srun --mpi=pmix -N2 openmpi 0.001")
    assert "openmpi: exit 0, 2 ranks x 1 thread" in result.stderr
    assert user.runs() == ["run"]
    assert user.ranks("run") == on_both("openmpi")


def around_srun_that_passes_nothing_on(user):
    result = user.type("hookline run -o run srun --export=NONE /bin/true")
    assert "These figures are of srun itself" in unwrapped(result.stderr)


def steps_of_a_batch_job(user):
    job = slurm.submit(user, "-N2 --ntasks-per-node=2", "srun hookline run ocean ok",
                       "srun -N1 -n1 --relative=1 hookline run ocean ok",
                       "srun -n2 --ntasks-per-node=1 --mpi=none hookline run ocean exit 3")
    assert slurm.wait_for(user, job) == [("FAILED", "3")]
    assert user.runs() == [f"hookline-ocean-{step}" for step in (1, 2, 3)]
    assert re.findall(r"recording in (\S+);", user.read("log")) == user.runs()
    assert sorted(user.ranks("hookline-ocean-1")) == sorted(on_both("ocean") * 2)
    assert user.ranks("hookline-ocean-2") == [("ocean", "node2")]
    assert user.ranks("hookline-ocean-3") == on_both("ocean")


def around_a_batch_script(user):
    user.write("steps", "#!/bin/sh", "srun ocean ok", "mpirun.mpich mpich 0.001",
               "mpirun.openmpi -np 2 --map-by node openmpi 0.001", "exit 5")
    job = slurm.submit(user, "-N2", "hookline run -o run ./steps")
    assert slurm.wait_for(user, job) == [("FAILED", "5")]
    assert user.runs() == ["run", "run/launch-2", "run/launch-3"]
    for run, program in zip(user.runs(), ("ocean", "mpich", "openmpi")):
        assert user.ranks(run) == on_both(program)
        assert f"Saved in {run}." in user.read("log")


def around_sbatch(user):
    user.write("job", "#!/bin/sh", "srun ocean ok", "srun ice ok")
    result = user.type("hookline run -o run sbatch --parsable -N2 job")
    assert result.stderr == "hookline: recording in run; afterwards, run: hookline report run\n"
    assert slurm.wait_for(user, result.stdout.strip()) == [("COMPLETED", "0")]
    assert [user.ranks(run) for run in user.runs()] == [on_both("ocean"), on_both("ice")]


def a_job_array(user):
    job = slurm.submit(user, "-N2 --array=1-3 --output=log%a",
                       "srun hookline run ocean ok $SLURM_ARRAY_TASK_ID")
    assert slurm.wait_for(user, job) == [("COMPLETED", "0")] * 3
    assert len(user.runs()) == 3
    for task in (1, 2, 3):
        [run] = re.findall(r"recording in (\S+);", user.read(f"log{task}"))
        assert [row["command"] for row in user.report(run)["ranks"]] == [f"ocean ok {task}"] * 2


def two_jobs_with_one_folder(user):
    job = slurm.submit(user, "-N2 --array=1-2 --output=log%a",
                       "srun hookline run -o run ocean ok $SLURM_ARRAY_TASK_ID")
    assert slurm.wait_for(user, job) == [("COMPLETED", "0"), ("FAILED", "125")]
    [first] = [task for task in (1, 2) if "recording in run" in user.read(f"log{task}")]
    assert "run holds another run" in user.read(f"log{3 - first}")
    assert [row["command"] for row in user.report("run")["ranks"]] == [f"ocean ok {first}"] * 2


def several_programs(user):
    user.write("programs", "0-1 hookline run ocean ok", "2 hookline run ice ok")
    user.type("srun -N2 -n3 --multi-prog programs")
    [run] = user.runs()
    assert user.ranks(run) == [("ocean", "node1"), ("ocean", "node1"), ("ice", "node2")]
    summary = unwrapped(harness.report_text(user.folder / run))
    assert summary.startswith("ocean + ice: exit 0, 3 ranks")
    assert "ocean on ranks 0-1; ice on rank 2" in summary


def a_heterogeneous_job(user):
    user.type("srun -n1 hookline run ocean ok : -n1 hookline run ice ok")
    [run] = user.runs()
    assert [program for program, _ in user.ranks(run)] == ["ocean", "ice"]


def fail_on_second_node(user, form, *failure):
    """Rank 1 fails once both nodes have saved a record, and Slurm then ends rank 0."""
    user.write("task", "#!/bin/sh", '[ $SLURM_PROCID = 0 ] && exec ocean work steps > steps',
               "until [ -s steps -a -e run/node1.rec -a -e run/node2.rec ]; do sleep 0.2; done",
               *failure)
    result = user.type(form.format("srun -N2 --kill-on-bad-exit", "hookline run -o run")
                       + " ./task", status=None)
    assert result.returncode > 128
    return result.stderr, user.report("run")


def crash(user, form):
    log, document = fail_on_second_node(user, form, "exec ocean work segv")
    assert told(log) == ["hookline: Segmentation fault (SIGSEGV): a null pointer, address 0x0."]
    assert "In ocean, rank 1 on node2" in log and "task 1: Segmentation fault" in log
    assert causes(document["endings"]) == [([1], "segfault"), ([0], "terminated")]


def a_crash_under_srun(user):
    crash(user, "{0} {1}")


def a_crash_around_srun(user):
    crash(user, "{1} {0}")


def a_lone_task_that_is_killed_outright(user):
    log, document = fail_on_second_node(user, "{0} {1}", "exec ocean work kill")
    assert told(log) == ["hookline: Killed by SIGKILL, whose sender cannot be known."]
    assert causes(document["endings"]) == [([1], "killed"), ([0], "terminated")]


def a_node_whose_keeper_dies_with_its_task(user):
    _, document = fail_on_second_node(
        user, "{1} --checkpoint 0.3s {0}", "ocean work steps > own &",
        "until [ -s own ]; do sleep 0.2; done; touch worked",
        "until [ run/node2.rec -nt worked ]; do sleep 0.2; done",
        "kill -KILL $(pgrep --parent $PPID hookline-keeper) $! $$")
    assert "silent-node" in note_kinds(document)
    assert document["endings"][0]["order_uncertain"]


def start_endless_job(user, options, launch):
    job = slurm.submit(user, options, f"{launch} sh -c 'exec ocean steps > steps$SLURM_PROCID'")
    assert harness.wait_until(lambda: user.read("steps0") and user.read("steps1"), 60)
    return job


def assert_stopped_by_slurm(user):
    assert user.runs() == ["run"]
    assert user.ranks("run") == on_both("ocean")
    assert {entry["cause"] for entry in user.report("run")["endings"]} == {"terminated"}
    for rank in (0, 1):
        steps = harness.named(user.report("run", "--rank", rank)["regions"], "step")["calls"]
        assert steps - len(user.read(f"steps{rank}").splitlines()) in (0, 1)


def cancel(user, launch):
    job = start_endless_job(user, "-N2", launch)
    user.type(f"scancel {job}")
    assert slurm.wait_for(user, job)[0][0] == "CANCELLED"
    assert_stopped_by_slurm(user)


def scancel_under_srun(user):
    cancel(user, "srun hookline run -o run")


def scancel_around_srun(user):
    cancel(user, "hookline run -o run srun")


def a_time_limit(user):
    job = start_endless_job(user, "-N2 --time=5", "srun hookline run -o run")
    user.type(f"scontrol update JobId={job} TimeLimit=1")
    slurm.put_clock_forward(user.cluster, 90)
    assert slurm.wait_for(user, job)[0][0] == "TIMEOUT"
    assert_stopped_by_slurm(user)
    assert "time limit" in user.report("run")["endings"][0]["text"]


def test_jobs_under_slurm(build, scratch):
    with cluster.booted(scratch) as nodes:
        for name in ("ocean", "ice"):
            nodes.install(name, build("jobs/rank.c", *harness.LINKED))
        for mpi in harness.MPIS:
            nodes.install(mpi.name, build("measured/imbalance.c", mpi=mpi))
        slurm.start(nodes, build)
        nodes.play(under_srun, around_srun_with_pmix, around_srun_that_passes_nothing_on,
                   steps_of_a_batch_job, around_a_batch_script, around_sbatch, a_job_array,
                   two_jobs_with_one_folder, several_programs, a_heterogeneous_job,
                   a_merge_under_srun)
        nodes.play(a_crash_under_srun, a_crash_around_srun, a_lone_task_that_is_killed_outright,
                   a_node_whose_keeper_dies_with_its_task, scancel_under_srun, scancel_around_srun)
        nodes.play(a_time_limit)
