"""Bad calls and unknown libraries pass through, and an ending names the call in progress."""

import pytest

from answers import succeed
from harness import HOOKLINE, note_kinds, report_text, require, run, unwrapped
from jobs import endings, functions, marked_line
from ranks import delays, record_job, said, where
from unharmed import assert_unharmed

pytestmark = pytest.mark.runtime


def test_invalid_calls_from_cxx_fail_as_they_do_unrecorded(build, mpi, scratch):
    source = "mpi/errors.cpp"
    program = build(source, mpi=mpi)
    succeed(*mpi.launch(2), program)
    job = record_job("recorded", mpi, 2, program)
    for rank in range(2):
        bare = said(scratch, rank)
        assert {handling for handling, *_ in bare} == set("0123")
        assert all(error_class != "0" for _, error_class, *_ in bare)
        assert said(job.folder, rank) == bare
    document = job.report()
    (site,) = where(document["mpi"]["sites"], name="MPI_Allreduce")
    assert [site[key] for key in ("function", "line", "calls", "bytes")] == [
        "solver::Field::reduce", marked_line(source, "valid")[0], 40, 320]
    assert {row["peer"] for row in document["mpi"]["peers"]} == {0, 1}


def test_an_unknown_mpi_passes_through_with_one_warning(build, mpi):
    library = build("mpi/unknown_library.c", "-shared", "-fPIC", output="libmpi.so")
    program = build("mpi/unknown_user.c", library)
    alone = succeed(program).stdout
    assert "returned 77" in alone
    job = record_job(".", mpi, 2, program)
    assert job.output == 2 * alone
    assert sum("unknown MPI" in line for line in job.log.splitlines()) == 1, job.log
    kinds = note_kinds(job.report())
    assert "unknown-mpi" in kinds and "no-mpi-calls" not in kinds


def test_a_launched_job_without_mpi_calls_gets_a_note(build, mpi):
    job = record_job(".", mpi, 2, delays(build, mpi))
    assert "no-mpi-calls" in note_kinds(job.report())


def stop_a_stuck_job(build, mpi, ranks, *words):
    """Gives the log, and each rank's ending."""
    result = run(HOOKLINE, "run", "-o", "run", *mpi.launch(ranks), build("mpi/stuck.c", mpi=mpi),
                 *words)
    assert result.returncode != 0
    return result.stderr, {rank: entry for entry in endings() for rank in entry["ranks"]}


def test_ranks_that_the_launcher_killed_keep_their_call(build, mpi):
    _, ending = stop_a_stuck_job(build, mpi, 5)
    assert (ending[1]["cause"], ending[1]["mpi_call"]) == ("segfault", None)
    assert [ending[rank]["mpi_call"] for rank in (0, 2, 3, 4)] == [
        {"name": "MPI_Recv", "peer": 1, "tag": 7, "requests": 0},
        {"name": "MPI_Wait", "peer": 0, "tag": 8, "requests": 1},
        {"name": "MPI_Recv", "peer": "any", "tag": 9, "requests": 0},
        {"name": "MPI_Barrier", "peer": None, "tag": None, "requests": 0}]
    text = unwrapped(report_text("run", "--view", "endings"))
    assert "In MPI_Recv, with rank 1, tag 7" in text and "In MPI_Wait, with rank 0, tag 8" in text


@pytest.mark.slow
def test_the_traceback_in_the_log_names_the_call(build, mpi):
    log, ending = stop_a_stuck_job(build, mpi, 2, "terminate")
    assert ending[0]["cause"] == "terminated"
    assert functions(ending[0])[:2] == ["MPI_Recv", "receive"]
    assert "In MPI_Recv, with rank 1, tag 7" in unwrapped(log)


def test_a_program_that_asks_whether_it_has_mpi_hears_no(build):
    assert_unharmed(build("mpi/optional.c"))


@pytest.mark.each_compiler
@pytest.mark.parametrize("binding", ["-Wl,-z,lazy", "-fno-plt"])
def test_dlsym_finds_mpi_only_once_it_is_loaded(build, binding):
    require("mpicc.mpich")
    library = build("mpi/looks_up.c", "-DLIBRARY", "-shared", "-fPIC", binding, output="libnext.so")
    assert_unharmed(build("mpi/looks_up.c", binding, library, "-ldl"), "libmpich.so")
