"""Well-behaved programs that a careless profiler would break."""

import pytest

import harness
from unharmed import (FAST, FLAGS, assert_holds_work, assert_unharmed, install, only_line,
                      ordinary_user, shell_prefix)

pytestmark = pytest.mark.runtime

CASES = ["close_fds_chdir.c", "dlopen_threads.c", "exceptions_longjmp.cpp", "fork_system_popen.c",
         "many_threads.c", "no_eintr.c", "own_handlers.c"]


@pytest.mark.parametrize("clock", ["perf", pytest.param("timer", marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_awkward_case(build, case, clock):
    result = harness.record(*FAST, "--clock", clock, build(f"cases/{case}", "-pthread", "-ldl"))
    assert (result.stdout, result.stderr) == ("ok\n", "")
    document = assert_holds_work(seconds=0.3)
    assert document["run"]["ranks"] == 1
    assert not document["other_processes"]


@pytest.mark.parametrize("scenario", [
    "long_transfers", "coroutines", "backtraces", "descriptors", "flags", "main_leaves_first",
    "cancel", "c11_threads", "smallest_thread_stack", "descriptors_while_threads_start"])
def test_state_is_undisturbed(build, scenario):
    assert_unharmed(build("awkward/state.c", *FLAGS), scenario)
    assert_holds_work()


@pytest.mark.parametrize("limit", ["-f 1000", "-v 200000", "-n 16", "-s 256", "-Ss hard", "-l 0"])
@pytest.mark.unsanitized
def test_recorded_under_a_limit(build, limit):
    assert_unharmed(build("awkward/work.c", *FLAGS), prefix=shell_prefix(f"ulimit {limit}"))
    assert_holds_work()


@pytest.mark.parametrize("limit", ["-f 0", "-f 1", "-n 4", "-i 0"])
def test_runs_and_explains_under_a_limit_too_tight_to_record(build, limit):
    result = harness.run(*shell_prefix(f"ulimit {limit}"), harness.HOOKLINE, "run",
                         build("awkward/work.c", *FLAGS), "once")
    assert (result.returncode, result.stdout) == (0, "done\n")
    assert any(word in result.stderr for word in ("unrecorded", "ulimit", "WARNING"))


@pytest.mark.parametrize("closing, still_open",
                         [("<&-", 6), (">&-", 5), ("2>&-", 3), ("<&- >&- 2>&-", 0)])
def test_closed_standard_descriptors_stay_closed(build, closing, still_open):
    result = harness.run(*shell_prefix(f"exec {closing}"), harness.HOOKLINE, "run", "-o", "run",
                         build("awkward/state.c", *FLAGS), "standard_descriptors")
    assert (result.returncode, result.stdout) == (still_open, "")
    assert_holds_work()


def test_perf_events_refused(build):
    assert_unharmed(build("awkward/work.c", *FLAGS), prefix=[build("awkward/without_perf.c")])
    assert "perf-refused" in harness.note_kinds(assert_holds_work())


def test_ordinary_user(build):
    with ordinary_user() as (folder, as_user):
        program = folder / "work"
        program.write_bytes(build("awkward/work.c", *FLAGS).read_bytes())
        program.chmod(0o755)
        result = harness.run(install(folder), "run", "-o", "run", program, "once", **as_user)
        assert (result.returncode, result.stdout) == (0, "done\n")
        assert "Saved in run" in result.stderr
        assert_holds_work(folder / "run")


@pytest.mark.parametrize("limit", ["hard", "64", "0"])
@pytest.mark.parametrize("pages", ["current", "future"])
def test_ordinary_user_locks_memory(build, pages, limit):
    with ordinary_user() as (folder, as_user):
        program = folder / "lock_memory"
        program.write_bytes(build("awkward/lock_memory.c", *FLAGS).read_bytes())
        program.chmod(0o755)
        limited = shell_prefix(f"ulimit -Sl {limit}")
        bare = harness.run(*limited, program, pages, **as_user)
        result = harness.run(*limited, install(folder), "run", "-o", "run", program, pages,
                             **as_user)
        assert (result.returncode, result.stdout) == (0, bare.stdout)
        assert_holds_work(folder / "run")


def test_installation_path_with_spaces(build, scratch):
    result = harness.run(install(scratch / "my tools"), "run", "-o", "my run", *FAST,
                         "sh", "-c", '"$0" once', build("awkward/work.c", *FLAGS))
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\n", "")
    assert_holds_work("my run")


def test_installation_path_that_the_loader_cannot_take(scratch):
    result = harness.run(install(scratch / "tools:1"), "run", "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert "tools:1" in only_line(result.stderr)
