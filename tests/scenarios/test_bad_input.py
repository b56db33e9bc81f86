"""Mistakes get one line before anything runs, and what cannot be recorded still runs."""

import os
import pathlib
import shutil

import pytest

import harness
from unharmed import (FLAGS, assert_holds_work, install, only_line, ordinary_user, shell_prefix)

MARK = ("touch", "ran")


def refusal(*words, status=125, **options):
    before = sorted(os.listdir())
    result = harness.hookline(*words, **options)
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    assert sorted(os.listdir()) == before
    return only_line(result.stderr)


def contents(folder):
    return {path: path.read_bytes() for path in pathlib.Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("words, cause", [
    ([], "command to record is missing"),
    (["-o", "run", "--"], "command to record is missing"),
    (["--colour", *MARK], "unknown option --colour"),
    (["-qx", *MARK], "unknown option -x"),
    (["--rate=5", "-xq", *MARK], "unknown option -x"),
    (["--c", "1", *MARK], "--c is ambiguous"),
    (["--quiet=1", *MARK], "--quiet takes no value"),
    (["--rate"], "--rate needs a value"),
    (["--rate", *MARK], "--rate takes"),
    (["-o", "", *MARK], "--output takes"),
    (["-o", "--quiet", *MARK], "-o needs a value"),
    *[([option, value, *MARK], f"{option} takes") for option, values in {
        "--rate": ["0", "-5", "10001", "1,000", "1e3", "1.2.3", "9" * 30, "", "a\nb"],
        "--clock": ["wall"],
        "--memory-limit": ["1", "3T", "M"],
        "--checkpoint": ["0", "5 weeks", "1,5s"]}.items() for value in values],
])
def test_bad_command_line(words, cause):
    assert cause in refusal("run", *words)


@pytest.mark.parametrize("words", [
    ["--rate=2kHz"], ["--rate", "2 kHz"], ["--rate", " 500\r"], ["--memory-limit", "1.5 GiB"],
    ["--checkpoint", "5min"], ["--clock", "Timer"], ["-o", "a/b/c/"]], ids=" ".join)
def test_values_as_people_write_them(words):
    assert harness.hookline("run", "-q", *words, "echo", "ran").stdout == "ran\n"


def test_bad_variable():
    assert "HOOKLINE_RATE" in refusal("run", *MARK, env={"HOOKLINE_RATE": "fast"})


def test_option_overrides_a_bad_variable():
    assert harness.record("--rate", "50", "echo", env={"HOOKLINE_RATE": "fast"}).stdout == "\n"


@pytest.mark.parametrize("words, cause", [([], "missing"), (["./a.out"], "hookline run"),
                                          (["--colour"], "unknown option"),
                                          (["help", "rnu"], "unknown command rnu")])
def test_bad_subcommand(words, cause):
    assert cause in refusal(*words, status=2)


@pytest.mark.parametrize("command, status, cause", [
    ("no-such-command", 127, "PATH"), ("./no-such-file", 127, "not found"), ("", 127, "not found"),
    ("here", 127, "./here"), ("./data", 126, "Permission denied"), ("./", 126, "directory")])
def test_command_that_cannot_run(scratch, command, status, cause):
    (scratch / "data").touch()
    (scratch / "here").touch(0o755)
    assert cause in refusal("run", command, status=status, env={"PATH": "/usr/bin:/bin"})


@pytest.mark.parametrize("output", ["file", "file/run", "/proc/run", "x" * 300, "y/" * 2500],
                         ids=lambda output: output[:9])
def test_unusable_output(scratch, output):
    (scratch / "file").write_text("precious")
    assert "-o" in refusal("run", "-o", output, *MARK)
    assert (scratch / "file").read_text() == "precious"


@pytest.mark.parametrize("kept", ["*", "profile.db", "*.rec"])
def test_earlier_run_is_untouched(scratch, kept):
    harness.record("true")
    for path in contents("run"):
        if not path.match(kept):
            path.unlink()
    before = contents("run")
    assert before
    assert "another run" in refusal("run", "-o", "run", *MARK)
    assert contents("run") == before


def test_runs_without_a_name_do_not_collide():
    result = harness.run("sh", "-c", 'for i in 1 2 3 4; do "$0" run -q true & done; wait',
                         harness.HOOKLINE)
    assert result.stderr == ""
    assert sorted(path.parent.name for path in pathlib.Path().glob("*/*.rec")) == [
        f"hookline-true-{number}" for number in (1, 2, 3, 4)]


@pytest.mark.parametrize("words, cause", [
    (["--colour", *MARK], "unknown option"), (["--rate", "0", *MARK], "--rate"),
    (["-o", "run", *MARK], "another run"), (["no-such-command"], "not found")],
    ids=["option", "value", "output", "command"])
@pytest.mark.slow
def test_one_rank_speaks_for_all(mpi, words, cause):
    harness.record("-q", "true")
    before = contents(".")
    result = harness.run(*mpi.launch(3), harness.HOOKLINE, "run", *words)
    assert result.returncode == (127 if cause == "not found" else 125)
    ours = [line for line in result.stderr.splitlines() if line.startswith("hookline:")]
    assert cause in only_line("\n".join(ours))
    assert contents(".") == before


def test_folder_of_another_user():
    with ordinary_user() as (folder, as_user):
        command = install(folder)
        (folder / "closed").mkdir(0o555)
        named = harness.run(command, "run", "-o", "closed", "echo", "ran", **as_user)
        unnamed = harness.run(command, "run", "sh", "-c", "echo ran; exit 3",
                              **{**as_user, "cwd": folder / "closed"})
    assert (named.returncode, named.stdout) == (125, "")
    assert "Permission denied" in only_line(named.stderr)
    assert (unnamed.returncode, unnamed.stdout) == (3, "ran\n")
    assert "unrecorded" in only_line(unnamed.stderr)


def test_current_folder_is_gone():
    result = harness.run(*shell_prefix("mkdir gone; cd gone; rmdir ../gone"), harness.HOOKLINE,
                         "run", "echo", "ran")
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert "unrecorded" in only_line(result.stderr)


def test_nowhere_to_write_under_a_launcher(mpi):
    result = harness.run(*mpi.launch(3), "env", "-C", "/proc", harness.HOOKLINE, "run", "echo", "x")
    assert (result.returncode, result.stdout.count("x")) == (0, 3)
    assert "unrecorded" in only_line(result.stderr)


@pytest.fixture
def static(build):
    return build("awkward/work.c", *FLAGS, "-static")


def test_static_program(static):
    result = harness.record(static, "once")
    assert result.stdout == "done\n"
    assert "statically linked" in only_line(result.stderr)
    assert "statically linked" in harness.unwrapped(harness.report_text("run"))


@pytest.mark.parametrize("line", ["exec {}", "{}; true"])
def test_static_program_behind_a_script(static, scratch, line):
    (scratch / "job.sh").write_text(line.format(static))
    result = harness.record("sh", "job.sh")
    assert result.stdout.endswith("done\n")
    assert "static" in result.stderr
    assert "not-recorded" in harness.note_kinds(harness.report("run"))


@pytest.mark.parametrize("under", [False, True], ids=["around", "under"])
def test_static_program_and_a_launcher(static, mpi, under):
    ours, theirs = [harness.HOOKLINE, "run", "-o", "run"], mpi.launch(2)
    result = harness.run(*(theirs + ours if under else ours + theirs), static, "once")
    assert (result.returncode, result.stdout.count("done")) == (0, 2)
    assert "statically linked" in only_line(result.stderr)
    assert "not-recorded" in harness.note_kinds(harness.report("run"))


def test_static_wrapper_does_not_hide_what_it_starts(build):
    result = harness.record(build("awkward/without_perf.c", "-static"),
                            build("awkward/work.c", *FLAGS), "once")
    assert "Saved in run" in result.stderr
    assert "not-recorded" not in harness.note_kinds(assert_holds_work())


@pytest.mark.parametrize("command", [["./work"], ["sh", "-c", "./work; true"]],
                         ids=["alone", "script"])
def test_setuid_program(build, scratch, command):
    if os.getuid() != 0 or os.statvfs(scratch).f_flag & os.ST_NOSUID:
        pytest.skip("making a setuid program takes root, and a file system that allows them")
    shutil.copy(build("awkward/work.c", *FLAGS), "work")
    os.chown("work", 65534, -1)
    os.chmod("work", 0o4755)
    result = harness.record(*command)
    assert result.stdout.endswith("done\n")
    assert "setuid" in result.stderr
