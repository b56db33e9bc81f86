"""Starts Debian's Slurm on a cluster of cluster.py."""

import glob
import re

import pytest

import harness
from cluster import NODES

CONFIGURATION = """
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmi2
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MessageTimeout=60
TmpFS={folder}/tmp-%n
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
NodeName=node[1-2] CPUs=64
PartitionName=all Nodes=ALL Default=YES
"""


def put_clock_forward(cluster, seconds):
    """Only the controller's, which then finds at once that time limits have passed."""
    (cluster.folder / "clock.new").write_text(f"+{seconds}\n")
    (cluster.folder / "clock.new").rename(cluster.folder / "clock")


def start(cluster, build):
    for program in ("slurmctld", "slurmd", "srun"):
        harness.require(program)
    faketime = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not faketime:
        pytest.skip("libfaketime is not installed")
    adopt = build("cluster/adopt_orphans.c", "-shared", "-fPIC", output="adopt_orphans.so")
    configuration = cluster.folder / "slurm.conf"
    configuration.write_text(CONFIGURATION.format(folder=cluster.folder))
    cluster.environment["SLURM_CONF"] = configuration
    put_clock_forward(cluster, 0)
    cluster.succeed(f"LD_PRELOAD={faketime[0]} FAKETIME_TIMESTAMP_FILE=$PWD/clock "
                    "FAKETIME_NO_CACHE=1 slurmctld -D &> /dev/null &")
    for node in NODES:
        (cluster.folder / f"tmp-{node}").mkdir()
        cluster.succeed(f"LD_PRELOAD={adopt} slurmd -D &> /dev/null &", node)
    assert harness.wait_until(lambda: cluster.shell("sinfo -ho '%D %t'").stdout == "2 idle\n", 60)


def submit(user, options, *lines):
    """Gives the job's ID. Its log is the file `log`, unless the options say otherwise."""
    user.write("job", "#!/bin/sh", *lines)
    return user.type(f"sbatch --parsable --output=log {options} job").stdout.strip()


def wait_for(user, job):
    """Gives the state and exit status of the job, or of each in an array."""
    user.type(f'while [ "$(squeue --noheader --jobs={job})" ]; do sleep 0.4; done')
    listing = user.type(f"scontrol show job {job}").stdout
    return sorted(re.findall(r"JobState=(\w+).*? ExitCode=(\d+)", listing, re.DOTALL))
