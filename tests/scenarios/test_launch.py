"""However a job is started, its ranks land in one run under their own numbers."""

import os
import sys

import pytest

from answers import self_measured, succeed
from harness import HOOKLINE, LINKED, MPIS, named, record, report, require

pytestmark = pytest.mark.runtime


@pytest.fixture
def program(build, mpi):
    return build("measured/imbalance.c", mpi=mpi)


@pytest.fixture(params=["around", "under"])
def form(request):
    return request.param


def recorded(form, mpi, *command):
    launch = mpi.launch(2)
    words = [HOOKLINE, "run", *launch] if form == "around" else [*launch, HOOKLINE, "run"]
    return [*words, *command]


def script(name, *lines):
    with open(name, "w") as file:
        file.write("\n".join(["#!/bin/sh", *lines, ""]))
    os.chmod(name, 0o755)
    return f"./{name}"


def programs_of(document):
    assert [row["rank"] for row in document["ranks"]] == list(range(len(document["ranks"])))
    assert not [note for note in document["notes"] if note["loud"]]
    return [row["program"] for row in document["ranks"]]


def assert_imbalance_recorded(result):
    """The only run here has both ranks, and rank 1 is the one that MPI called so."""
    [folder] = [name for name in os.listdir() if os.path.isdir(name)]
    assert programs_of(report(folder)) == ["imbalance"] * 2
    uneven = named(report(folder, "--rank", "1")["functions"], "uneven")
    assert uneven["total_s"] == pytest.approx(self_measured(result)["1"], abs=0.03)


@pytest.mark.noisy
def test_around_a_launcher_the_summary_follows(mpi, program):
    result = succeed(*recorded("around", mpi, program))
    assert result.stderr.count("imbalance: exit 0, 2 ranks x 1 thread") == 1
    assert_imbalance_recorded(result)


@pytest.mark.noisy
def test_under_a_launcher_one_line_is_printed_and_report_merges(mpi, program):
    result = succeed(*recorded("under", mpi, program))
    [line] = result.stderr.splitlines()
    assert line.endswith("hookline report hookline-imbalance-1")
    assert not os.path.exists("hookline-imbalance-1/profile.db")
    assert_imbalance_recorded(result)
    assert os.path.exists("hookline-imbalance-1/profile.db")


@pytest.mark.noisy
def test_through_a_shell_script_for_each_rank(form, mpi, program):
    wrapper = script("wrapper", "uname > /dev/null", str(program), "true")
    assert_imbalance_recorded(succeed(*recorded(form, mpi, wrapper)))
    assert report()["other_processes"] == []


@pytest.mark.noisy
def test_through_a_python_driver(mpi, program):
    driver = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
    assert_imbalance_recorded(record(sys.executable, "-c", driver, *mpi.launch(2), program))


def test_mpi_that_python_loads_privately(form):
    pytest.importorskip("mpi4py", reason="python3-mpi4py is not installed")
    require(MPIS[0].launcher)
    code = ("from mpi4py import MPI; import os;"
            "os.write(1, b'%d %d\\n' % (MPI.COMM_WORLD.rank, os.getpid()))")
    result = succeed(*recorded(form, MPIS[0], sys.executable, "-c", code))
    assert {str(row["rank"]): row["pid"] for row in report()["ranks"]} == self_measured(result)


@pytest.mark.parametrize("binding", range(3), ids=["mpif.h", "mpi", "mpi_f08"])
def test_a_rank_is_the_process_that_starts_mpi_from_fortran(build, mpi, binding):
    program = build("measured/bindings.f90", "-cpp", f"-DBINDING={binding}", mpi=mpi)
    result = record(*mpi.launch(2), program, env={"BUSY_CHILD": str(build("measured/split.c"))})
    assert sorted(result.stdout.split()) == ["0", "1"]
    document = report("run")
    assert programs_of(document) == ["bindings"] * 2
    assert [row["program"] for row in document["other_processes"]] == ["split"] * 2


@pytest.mark.noisy
def test_linked_ranks_record_themselves(build, mpi):
    program = build("measured/imbalance.c", "-DREGIONS", *LINKED, mpi=mpi)
    result = succeed(*mpi.launch(2), program, env={"HOOKLINE": "1"})
    assert len(result.stderr.splitlines()) == 1
    assert_imbalance_recorded(result)
    assert named(report()["regions"], "exchange")["calls"] == 3


def test_programs_without_mpi_take_the_launchers_ranks(build, form, mpi):
    succeed(*recorded(form, mpi, build("measured/split.c"), "0.1"))
    assert programs_of(report()) == ["split"] * 2


def test_two_launches_around_are_two_runs(mpi, program):
    launches = [" ".join([*mpi.launch(ranks), str(program)]) for ranks in (2, 1)]
    result = record(script("job", *launches))
    assert programs_of(report("run")) == ["imbalance"] * 2
    assert programs_of(report("run/launch-2")) == ["imbalance"]
    assert "2 ranks x" in result.stderr and "1 rank x" in result.stderr


def test_two_launches_under_are_two_runs(mpi, program):
    succeed(script("job", *(" ".join([*mpi.launch(ranks), str(HOOKLINE), "run", str(program)])
                            for ranks in (2, 1))))
    assert programs_of(report("hookline-imbalance-1")) == ["imbalance"] * 2
    assert programs_of(report("hookline-imbalance-2")) == ["imbalance"]


def test_two_executables_in_one_launch_are_one_run(build, form, mpi, program):
    other = build("measured/imbalance.c", "-O1", mpi=mpi, output="other")
    around, under = ([HOOKLINE, "run"], []) if form == "around" else ([], [HOOKLINE, "run"])
    succeed(*around, *mpi.launch(1), *under, program, ":", "-np", "1", *under, other)
    assert len([name for name in os.listdir() if not name.startswith(".")]) == 1
    assert programs_of(report()) == ["imbalance", "other"]


@pytest.mark.parametrize("launch", ["srun -J id -p id --task-prolog id --exclusive",
                                    "mpirun --mca plm_rsh_agent id --oversubscribe",
                                    "mpiexec.hydra -launcher-exec id -genv TOOL id"])
def test_a_launchers_option_does_not_name_the_run(launch):
    launcher, *options = launch.split()
    succeed(HOOKLINE, "run", "-q", script(launcher, "exit 0"), *options, script("solver", "exit 0"))
    assert [name for name in os.listdir() if name.startswith("hookline-")] == ["hookline-solver-1"]
