"""What the tests of how a whole job ends share."""

import contextlib
import os
import pathlib
import subprocess

import harness


def rank_program(build):
    return build("jobs/rank.c", *harness.LINKED)


def marked_line(source, mark="HERE"):
    """The number and the text of the line whose comment is the mark."""
    lines = (harness.PROGRAMS / source).read_text().splitlines()
    return next((number, line.strip()) for number, line in enumerate(lines, 1)
                if line.endswith((f"/* {mark} */", f"! {mark}")))


def as_rank(rank, ranks, node="node0"):
    """The environment in which a process records itself as a rank, with no launcher. Tests that
    run at the same time must name different jobs, even from a shared fixture."""
    return {"HOOKLINE": "1", "HOOKLINE_OUTPUT": "run", "HOOKLINE_QUIET": "1",
            "PMIX_NAMESPACE": f"{os.getpid()}:{os.getcwd()}", "PMIX_RANK": str(rank),
            "SLURM_STEP_NUM_TASKS": str(ranks), "SLURMD_NODENAME": node}


@contextlib.contextmanager
def waiting(*command, **options):
    """The block runs once the program has said that it waits for its input."""
    with harness.started(*command, stdin=subprocess.PIPE, **options) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def saved(folder="."):
    """Whether a keeper has written its first checkpoint, and so knows the processes."""
    return harness.wait_until(lambda: list(pathlib.Path(folder).glob("run/*.rec")))


def settle(folder="."):
    assert harness.wait_until(lambda: not harness.keepers(os.path.abspath(folder)), 30)


def endings(*words):
    settle()
    return harness.report("run", "--view", "endings", *words)["endings"]


def causes(entries):
    return [(entry["ranks"], entry["cause"]) for entry in entries]


def functions(entry):
    return [frame["function"] for frame in entry["stack"]]


def told(log):
    """The first line of each of Hookline's messages, but for the one that names the run."""
    return [line for line in log.splitlines()
            if line.startswith("hookline: ") and "recording in" not in line]
