"""`hookline doctor` on a machine and on programs that really have each fault."""

import json
import os
import pathlib
import shutil

import pytest

import harness
from unharmed import FLAGS, only_line, shell_prefix


@pytest.fixture
def bare_path(scratch):
    """With no compiler or launcher to try, the doctor is quick."""
    (scratch / "bin").mkdir()
    return scratch / "bin"


@pytest.fixture
def doctor(bare_path):
    def examine(*words, prefix=(), command=harness.HOOKLINE, status=0, **variables):
        settings = [f"{name}={value}" for name, value in {"PATH": bare_path, **variables}.items()]
        result = harness.run(*prefix, shutil.which("env"), *settings, command, "doctor", *words,
                             "--format", "json")
        assert (result.returncode, result.stderr) == (status, ""), result.stdout
        checks = json.loads(result.stdout)["checks"]
        for check in checks:
            is_fault = check["status"] in ("limited", "failed")
            assert bool(check["lost"] and check["fix"]) == is_fault
        return {check["check"]: check for check in checks}
    return examine


def verdicts(checks, *names):
    return [checks[name]["status"] for name in names]


def test_sound_program_and_machine(doctor, build, scratch):
    (scratch / "tmp").mkdir()
    checks = doctor(build("awkward/work.c", *FLAGS), TMPDIR=scratch / "tmp")
    assert set(verdicts(checks, "recording", "timers", "linking", "privileges", "debug-info",
                        "symbols", "unwinding")) == {"ok"}
    assert set(verdicts(checks, "launcher", "mpi", "program-mpi", "fortran")) == {"absent"}
    source = pathlib.Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")
    assert source.read_text().strip() in checks["clock"]["text"]
    assert not list((scratch / "tmp").iterdir())


def test_text_gives_the_answer_and_then_the_worst(build, bare_path):
    shutil.copy(build("awkward/work.c", *FLAGS, "-static"), "mön programme")
    result = harness.hookline("doctor", "mön programme", env={"PATH": str(bare_path)})
    lines = result.stdout.splitlines()
    assert result.returncode == 1
    assert lines[0] == "Hookline cannot record mön programme here; see linking."
    assert "statically linked" in lines[2] and "Lost:" in lines[3] and "-static" in lines[4]


def test_under_a_launcher_the_node_is_named_and_the_program_comes_first(build, bare_path):
    shutil.copy(build("awkward/work.c", *FLAGS, "-g0"), "solver")
    step = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0",
            "SLURMD_NODENAME": "n42"}
    text = harness.hookline("doctor", "solver", env={"PATH": str(bare_path), **step}).stdout
    assert text.startswith("Hookline can record solver on n42, with limits in debug-info")
    assert "Compute nodes may differ" not in text


def test_installation_in_a_path_with_a_space(doctor, scratch):
    prefix = scratch / "my tools"
    for file in (harness.HOOKLINE, *harness.BUILD.glob("lib/libhookline*.so*")):
        (prefix / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, prefix / file.parent.name)
    check = doctor(command=prefix / "bin/hookline")["recording"]
    assert check["status"] == "limited" and "replaces LD_LIBRARY_PATH" in check["lost"]


@pytest.mark.unsanitized
@pytest.mark.parametrize("call, check, lost", [
    ("perf", "perf", "--counters"), ("ptrace", "ptrace", "hookline debug"),
    ("memory", "ptrace", "blocked threads")])
def test_refused_system_call(doctor, build, call, check, lost):
    checks = doctor(prefix=[build("attach/refusing.c"), call, "--"])
    assert verdicts(checks, "recording", check) == ["ok", "limited"]
    assert lost in checks[check]["lost"] and "--cap-add" in checks[check]["admin_fix"]


def test_no_timers(doctor):
    checks = doctor(prefix=["prlimit", "--sigpending=0"])
    assert checks["timers"]["status"] == "limited" and "ulimit -i" in checks["timers"]["fix"]


def test_limit_that_leaves_no_memory_to_record_in(doctor):
    assert doctor(prefix=shell_prefix("ulimit -f 1"), status=1)["recording"]["status"] == "failed"


@pytest.mark.parametrize("content, cause", [(None, "cannot read"), (b"", "cannot be preloaded")])
def test_broken_installation(doctor, scratch, content, cause):
    shutil.copy(harness.HOOKLINE, scratch / "bin")
    (scratch / "lib").mkdir()
    (scratch / "lib" / "libhookline.so").symlink_to(harness.BUILD / "lib" / "libhookline.so")
    if content is not None:
        (scratch / "lib" / "libhookline-preload.so").write_bytes(content)
    recording = doctor(command=scratch / "bin" / "hookline", status=1)["recording"]
    assert cause in recording["text"] and "make install" in recording["fix"]


@pytest.mark.parametrize("flags, strip, expected", [
    ((), ["--strip-debug"], ["limited", "ok", "ok"]),
    ((), ["--strip-all"], ["limited", "limited", "ok"]),
    (("-fno-asynchronous-unwind-tables",), ["--strip-debug"], ["limited", "ok", "limited"]),
    (("-fno-asynchronous-unwind-tables",), ["--strip-all"], ["limited", "limited", "limited"])])
def test_what_a_build_left_out(doctor, build, flags, strip, expected):
    harness.run("strip", *strip, build("awkward/work.c", *FLAGS, *flags), "-o", "program")
    assert verdicts(doctor("program"), "debug-info", "symbols", "unwinding") == expected


def test_debug_information_kept_apart(doctor, build):
    whole = build("awkward/work.c", *FLAGS)
    harness.run("objcopy", "--only-keep-debug", whole, "program.debug")
    harness.run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", whole, "program")
    assert verdicts(doctor("program"), "debug-info", "symbols") == ["ok", "ok"]


def test_setuid_program(doctor, build):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    shutil.copy(build("awkward/work.c", *FLAGS), "program")
    os.chown("program", 65534, -1)
    os.chmod("program", 0o4755)
    assert "setuid" in doctor("program", status=1)["privileges"]["text"]


@pytest.mark.parametrize("content, status, cause", [
    (b"#!/bin/sh\r\ntouch ran\n", 0, "script for /bin/sh,"), (b"", 1, "empty"),
    (b"program main\n", 1, "neither"),
    (pathlib.Path("/bin/sh").read_bytes()[:5000], 1, "cut short")],
    ids=["script", "empty", "source", "cut"])
def test_file_that_is_no_compiled_program(doctor, scratch, content, status, cause):
    (scratch / "file").write_bytes(content)
    assert cause in doctor("file", status=status)["program"]["text"]


@pytest.mark.parametrize("words, cause", [
    (["nothing"], "cannot find nothing"), (["."], "a folder"), (["/dev/null"], "no regular file"),
    (["sh", "sh"], "one program"), (["--format", "xml"], "unknown format")])
def test_bad_command_line(words, cause):
    result = harness.hookline("doctor", *words)
    assert (result.returncode, result.stdout) == (2, "") and cause in only_line(result.stderr)


def test_real_mpi_and_the_other_ones_program(doctor, build, bare_path, mpi):
    (other,) = set(harness.MPIS) - {mpi}
    program = build("awkward/work.c", *FLAGS, "-Wl,--no-as-needed", mpi=other)
    for name in ("mpirun", "mpicc"):
        (bare_path / name).write_text(f'#!/bin/sh\nexec {name}.{mpi.name} "$@"\n')
        (bare_path / name).chmod(0o755)
    checks = doctor(program, PATH=f"{bare_path}:{os.environ['PATH']}", FC="true")
    assert verdicts(checks, "launcher", "mpi", "program-mpi") == ["ok", "ok", "limited"]
    assert mpi.name in checks["mpi"]["text"].lower().replace(" ", "")
    assert "which Hookline knows, but the launcher" in checks["program-mpi"]["text"]


def test_unknown_or_missing_mpi_library(doctor, scratch):
    (scratch / "mpi.c").write_text("int PMPI_Group_size(void) { return 0; }\n")
    (scratch / "main.c").write_text("int PMPI_Group_size(); int main() { PMPI_Group_size(); }\n")
    harness.run("sh", "-c", "mkdir 'a lib' && gcc -shared -fPIC mpi.c -o 'a lib/libnew.so' && "
                "gcc main.c -L'a lib' -lnew -o program")
    assert "libnew.so, which is not found" in doctor("program", status=1)["linking"]["text"]
    finding = doctor("program", LD_LIBRARY_PATH=scratch / "a lib")["program-mpi"]
    assert "does not know" in finding["text"] and "hookline-site" in finding["fix"]


@pytest.mark.parametrize("compiler, words", [
    ("gfortran -O1", "compiles and links"), ("flang-new-19", "cannot use the installed modules"),
    ("false", "compiles no program")])
def test_fortran_compiler(doctor, bare_path, compiler, words):
    harness.require(compiler.split()[0])
    for tool in ("as", "ld", compiler.split()[0]):
        (bare_path / tool).write_text(f'#!/bin/sh\nexec {shutil.which(tool)} "$@"\n')
        (bare_path / tool).chmod(0o755)
    assert words in doctor(FC=compiler)["fortran"]["text"]
