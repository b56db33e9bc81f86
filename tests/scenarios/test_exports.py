"""Each export is read back by the tool that it is for, and agrees with the JSON report."""

import csv
import json
import pathlib
import re

import pytest

from harness import LINKED, MPIS, hookline, named, record, report, report_text, require, run

pytestmark = pytest.mark.noisy

NAMES = ["=cmd|x", "+a;b 12", "(1) bell\a\033[31m\nline"]


@pytest.fixture(scope="module")
def odd(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "=prog").write_bytes(build("measured/regions.c", *LINKED).read_bytes())
    (folder / "=prog").chmod(0o755)
    record("-q", "./=prog", "given-names", *NAMES, cwd=folder)
    return folder / "run"


def export(folder, form, *words):
    result = hookline("export", folder, "--to", form, "-o", "out", *words)
    assert result.returncode == 0, result.stderr
    return result.stderr


def read_with(*command):
    require(command[0])
    result = run(*command)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def cpu_ns(folder):
    return pytest.approx(sum(row["self_s"] for row in report(folder)["functions"]) * 1e9, rel=1e-4)


def test_callgrind(odd):
    export(odd, "callgrind", "--per-rank")
    text = read_with("callgrind_annotate", "--auto=no", "--inclusive=yes", "out.0")
    assert int(re.search(r"([\d,]+) .*PROGRAM TOTALS", text)[1].replace(",", "")) == cpu_ns(odd)
    assert "[region] +a;b 12" in text


def test_callgrind_has_counted_calls(build):
    record("-q", build("gprof/shapes.c", "-O0", "-pg", "-pthread"))
    export("run", "callgrind")
    text = read_with("callgrind_annotate", "--auto=no", "--tree=calling", "--threshold=100", "out")
    assert ":cheap (1,000x)" in text
    text = read_with("callgrind_annotate", "--auto=no", "--inclusive=yes", "out")
    total = int(re.search(r"([\d,]+) .*:even\b", text)[1].replace(",", ""))
    assert total / 1e9 == pytest.approx(named(report("run")["functions"], "even")["total_s"], 1e-3)


@pytest.mark.parametrize("command", [["html"], ["export", "--to", "folded"]])
def test_the_profile_is_not_written_over(odd, command):
    report(odd)
    whole = (odd / "profile.db").read_bytes()
    result = hookline(*command, odd, "-o", odd / "profile.db")
    assert result.returncode == 2 and "name another file" in result.stderr
    assert (odd / "profile.db").read_bytes() == whole


def test_folded(odd):
    export(odd, "folded")
    lines = [line.rsplit(" ", 1) for line in pathlib.Path("out").read_text().splitlines()]
    assert sum(int(ns) for _, ns in lines) == cpu_ns(odd)
    assert any("[region] +a:b_12" in stack.split(";") for stack, _ in lines)


def test_pprof(odd):
    export(odd, "pprof")
    text = read_with("go", "tool", "pprof", "-top", "-unit=ns", "out")
    assert int(re.search(r"of (\d+)ns total", text)[1]) == cpu_ns(odd)


def test_timelines_from_samples(odd):
    assert "drawn from samples" in export(odd, "perfetto")
    events = json.loads(pathlib.Path("out").read_text())["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    assert slices and all({"name", "pid", "tid", "ts", "dur"} <= set(event) for event in slices)
    pathlib.Path("out").unlink()
    assert "drawn from samples" in export(odd, "otf2")
    text = read_with("otf2-print", "-Werror", "out/traces.otf2")
    times = [sum(map(int, re.findall(rf"^{kind} +\d+ +(\d+)", text, re.M)))
             for kind in ("ENTER", "LEAVE")]
    assert times[1] - times[0] == pytest.approx(sum(event["dur"] for event in slices) * 1000)


def test_messages_have_both_ends(build):
    mpi = MPIS[0]
    require(mpi.launcher)
    record("-q", "--trace", *mpi.launch(2), build("mpi/twenty_messages.c", mpi=mpi))
    export("run", "callgrind")
    assert "MPI_Recv (20x)" in read_with("callgrind_annotate", "--auto=no", "--tree=calling",
                                         "--threshold=100", "out")
    export("run", "perfetto")
    events = json.loads(pathlib.Path("out").read_text())["traceEvents"]
    for phase, call in (("s", "MPI_Send"), ("f", "MPI_Recv")):
        ends = [event for event in events if event["ph"] == phase]
        calls = [event for event in events if event["name"] == call]
        assert len(ends) == len(calls) == 20
        assert all(end["pid"] == around["pid"] and 0 <= end["ts"] - around["ts"] <= around["dur"]
                   for end, around in zip(ends, calls))
    pathlib.Path("out").unlink()
    export("run", "otf2")
    text = read_with("otf2-print", "-Werror", "out/traces.otf2")
    assert text.count("MPI_SEND") == text.count("MPI_RECV") == 20


def test_no_csv_cell_is_a_formula(odd):
    views = re.findall(r"^  ([a-z]+)  ", hookline("report", "--help").stdout, re.M)
    cells = {cell for view in views for row in csv.reader(
        report_text(odd, "--view", view, "--format", "csv").splitlines()) for cell in row}
    assert "'=cmd|x" in cells
    assert not [cell for cell in cells if re.match(r" *([=+@]|-\D)", cell)]
