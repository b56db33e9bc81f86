"""Out of memory is said only on evidence. The control groups here are stand-in files."""

import contextlib
import pathlib
import re

import pytest

from harness import report_text, unwrapped
from jobs import as_rank, causes, endings, rank_program, saved, waiting

VERSIONS = {
    "v1": (r"\d+:(?:.*,)?memory(?:,.*)?:/(.*)", "memory", "memory.oom_control",
           "oom_kill_disable 0\nunder_oom 0\noom_kill {}\n", "memory.limit_in_bytes"),
    "v2": (r"0::/(.*)", "", "memory.events",
           "low 0\nhigh 0\nmax 9\noom 9\noom_kill {}\noom_group_kill 0\n", "memory.max"),
}


@pytest.fixture(params=VERSIONS)
def count_kills(request, scratch, monkeypatch):
    """Sets the count of a group with a limit of 2 GB, which has had three kills before."""
    pattern, mount, counters, text, limit = VERSIONS[request.param]
    own = re.search(f"^{pattern}$", pathlib.Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    if not own:
        pytest.skip(f"this process is in no memory control group of {request.param}")
    group = scratch / "groups" / mount / own[1]
    group.mkdir(parents=True)
    (group / limit).write_text("2000000000\n")
    monkeypatch.setenv("HOOKLINE_CGROUP_ROOT", str(scratch / "groups"))

    def count(kills):
        (group / "draft").write_text(text.format(kills))
        (group / "draft").rename(group / counters)
    count(3)
    return count


@contextlib.contextmanager
def ranks(build, count):
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(waiting(rank_program(build), "work", "wait", "segv",
                                                 env=as_rank(rank, count)))
                     for rank in range(count)]
        assert saved()
        yield processes


def kill(process):
    """Gives its log. Until that ends we do not wait for it, so that any kernel has its status."""
    process.kill()
    return unwrapped(process.stderr.read())


def test_a_counted_kill_is_out_of_memory_and_explains_one_death(build, count_kills):
    with ranks(build, 2) as (bystander, victim):
        count_kills(4)
        log = kill(victim)
        assert kill(bystander) == ""
    entries = endings()
    assert causes(entries) == [([1], "out-of-memory"), ([0], "killed")]
    assert entries[0]["regions"] == ["solve"] and not entries[0]["order_uncertain"]
    for text in (log, unwrapped(report_text("run"))):
        assert all(part in text for part in ("Out of memory", "inferred", "2.0 GB", "resident"))


def test_an_old_count_is_no_evidence(build, count_kills):
    with ranks(build, 1) as (victim,):
        assert "Killed by SIGKILL" in kill(victim)
    assert causes(endings()) == [([0], "killed")]


def test_a_count_does_not_explain_a_crash(build, count_kills):
    with ranks(build, 1) as (process,):
        count_kills(4)
        process.communicate(timeout=30)
    assert causes(endings()) == [([0], "segfault")]


def test_without_counters_it_was_killed(build, scratch, monkeypatch):
    monkeypatch.setenv("HOOKLINE_CGROUP_ROOT", str(scratch / "absent"))
    with ranks(build, 1) as (victim,):
        assert "Out of memory" not in kill(victim)
    assert causes(endings()) == [([0], "killed")]
