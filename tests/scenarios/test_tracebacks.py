"""hookline_traceback and hookline_abort."""

import signal

import pytest

import harness
from dying import FLAGS, HANG_S, assert_logged_at, linked, recorded

LANGUAGES = pytest.mark.parametrize("suffix", ["c", "f90"])


def program(build, suffix="c"):
    return build(f"dying/tracebacks.{suffix}", *FLAGS, "-fno-inline", *harness.LINKED)


@LANGUAGES
@pytest.mark.parametrize("start", [recorded, linked])
def test_traceback_while_recording(build, suffix, start):
    death = start(program(build, suffix), "asks", status=0)
    assert death.output == ("errno == EDOM = 1\ndone\n" if suffix == "c" else "done\n")
    assert_logged_at(death.log, "asks")
    assert "regions: physics" in death.log
    assert (death.ending["cause"], death.ending["exit_code"]) == ("exit", 0)


@LANGUAGES
@pytest.mark.parametrize("start", [recorded, linked])
def test_abort_while_recording(build, suffix, start):
    death = start(program(build, suffix), "aborts", status=-signal.SIGABRT)
    death.assert_cause("abort", "Aborted by the program: negative depth")
    death.assert_at("aborts")
    assert death.ending["regions"] == ["physics"]
    assert death.output == ("unfinished line" if suffix == "c" else "")


@LANGUAGES
@pytest.mark.parametrize("way, status, phrase", [("asks", 0, "Traceback"),
                                                 ("aborts", -signal.SIGABRT, "Aborted by")])
def test_without_recording_no_file_is_left(build, scratch, suffix, way, status, phrase):
    result = harness.run(program(build, suffix), way, timeout=HANG_S)
    assert result.returncode == status
    assert_logged_at(result.stderr, way)
    assert result.stderr.count(phrase) == 1
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("switch", ["0", "1"])
@pytest.mark.parametrize("way, count", [("from_threads", 4), ("around_fork", 3)])
def test_every_request_is_answered(build, way, count, switch):
    result = harness.run(program(build), way, env={"HOOKLINE": switch}, timeout=HANG_S)
    assert result.returncode == 0 and result.stdout.count("errno == EDOM = 1") == count
    assert result.stderr.count("hookline_traceback(); /* HERE */") == count, result.stderr
