"""Floating-point exceptions, and --trap-fpe."""

import platform
import signal

import pytest

import harness
from dying import FLAGS, as_bare, linked, recorded
from unharmed import ALSO_LINKED

pytestmark = [
    pytest.mark.runtime,
    pytest.mark.skipif(platform.machine() != "x86_64",
                       reason="few other processors can trap these exceptions")]

TRAP = ("--trap-fpe",)
KINDS = {"invalid": "invalid operation", "zero": "division by zero", "overflow": "point overflow",
         "underflow": "point underflow", "inexact": "inexact"}


def arithmetic(build, *flags, **how):
    return build("dying/arithmetic.c", *FLAGS, "-fopenmp", "-Wl,--no-as-needed", *flags, **how)


def assert_trapped(death, kind="zero"):
    death.assert_cause("arithmetic", KINDS[kind], "--trap-fpe")
    death.assert_at("culprit")


@pytest.mark.parametrize("kind", KINDS)
def test_programs_own_trap_is_named(build, kind):
    death = as_bare(arithmetic(build), "own_traps", kind)
    death.assert_cause("arithmetic", KINDS[kind])
    death.assert_at("culprit")
    assert "--trap-fpe" not in death.log


@pytest.mark.parametrize("kind, options", [("invalid", ()), ("zero", ()), ("overflow", ()),
                                           ("underflow", TRAP), ("inexact", TRAP)])
def test_nothing_else_is_trapped(build, kind, options):
    assert as_bare(arithmetic(build), "main", kind, options=options).output.endswith("done\n")


@pytest.mark.parametrize("place, kind", [("main", "invalid"), ("pthread", "zero"),
                                         ("worker", "overflow")])
def test_trapped_on_every_thread(build, place, kind):
    assert_trapped(recorded(arithmetic(build), place, kind, options=TRAP, status=-signal.SIGFPE),
                   kind)


def test_trapped_in_fortran_built_without_traps(build):
    program = build("cases/fpe_invalid.f90", "-fno-inline")
    assert_trapped(recorded(program, options=TRAP, status=-signal.SIGFPE), "invalid")


def test_trapped_in_a_linked_program(build):
    assert_trapped(linked(arithmetic(build, *ALSO_LINKED), "worker", "zero",
                          env={"HOOKLINE_TRAP_FPE": "1"}, status=-signal.SIGFPE))


def assert_excused_then_armed(program, library):
    death = recorded(program, library, "zero", options=TRAP, status=-signal.SIGFPE)
    assert death.output == f"{library} started with 0\n", death.log
    assert_trapped(death)


def stand_in(build, name="start_up"):
    return build("dying/start_up.c", "-shared", "-fPIC", output=f"lib{name}.so")


@pytest.mark.parametrize("library", ["HDF5", "netCDF", "MPI"])
@pytest.mark.each_compiler
def test_start_up_that_raises_is_excused(build, library):
    assert_excused_then_armed(arithmetic(build, stand_in(build)), library)


def test_start_up_is_excused_in_a_linked_program(build):
    death = linked(arithmetic(build, stand_in(build), *ALSO_LINKED), "HDF5", "zero",
                   env={"HOOKLINE_TRAP_FPE": "1"}, status=-signal.SIGFPE)
    assert_trapped(death)


@pytest.mark.parametrize("library", ["HDF5", "netCDF"])
def test_start_up_is_excused_in_a_private_library(build, library):
    module = arithmetic(build, stand_in(build, library.lower()), "-shared", "-fPIC")
    death = recorded(build("dying/loader.c", "-ldl"), module, library, "zero",
                     options=TRAP, status=-signal.SIGFPE)
    assert_trapped(death)


@pytest.mark.parametrize("library, names", [("HDF5", ["hdf5_serial", "hdf5"]),
                                            ("netCDF", ["netcdf"])])
def test_real_start_up_is_excused(build, library, names):
    paths = [harness.run("gcc", f"-print-file-name=lib{name}.so").stdout.strip() for name in names]
    paths = [path for path in paths if path.startswith("/")]
    if not paths:
        pytest.skip(f"{library} is not installed")
    assert_excused_then_armed(arithmetic(build, paths[0]), library)


def test_real_mpi_start_up_is_excused(build, mpi):
    program = arithmetic(build, mpi=mpi)
    result = harness.run(*mpi.launch(1), harness.HOOKLINE, "run", "-o", "run", *TRAP, program,
                         "MPI", "zero")
    assert result.returncode != 0 and "MPI started with 0" in result.stdout, result.stderr
    ending = harness.report("run")["endings"][0]
    assert (ending["cause"], ending["stack"][0]["function"]) == ("arithmetic", "culprit")
