"""The SQL views of profile.db have the report's numbers, and the manual's examples work."""

import collections
import contextlib
import csv
import glob
import io
import os
import re
import shutil
import sqlite3
import sys

import pytest

import harness
from call_graphs import imported, written
from harness import LINKED, hookline, record, report, report_text, run
from many_ranks import assert_digest_changes_nothing, multiply_ranks

MANUAL = (harness.ROOT / "docs" / "sql.md").read_text()
EXAMPLES = re.findall(r"^```(sh|python)\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)
OWN_COLUMNS = {"id", "by_rank", "mpi_s", "imported_from"}
CALLGRIND = ("events: Ir Dr\nfl=a.c\nfn=main\n1 10 1\ncfn=work\ncalls=2 5\n2 {0} 7\n"
             "fn=work\n5 {0} 7\n")


@pytest.fixture(scope="module")
def job(build, tmp_path_factory):
    """The folder that holds `run`. The program is gone."""
    folder, mpi = tmp_path_factory.mktemp("sql"), harness.MPIS[1]
    harness.require(mpi.launcher)
    program = shutil.copy(build("mpi/varied.c", "-fopenmp", "-pg", *LINKED, mpi=mpi), folder)
    record(*mpi.launch(2), program, cwd=folder, env=harness.ENVIRONMENT)
    os.remove(program)
    return folder


@pytest.fixture(scope="module")
def profile(job):
    return job / "run" / "profile.db"


def query(path, text):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(text)]


def views_of(path):
    return {view["name"]: query(path, f"SELECT * FROM {view['name']}")
            for view in query(path, "SELECT name FROM sqlite_master WHERE type = 'view'")}


def remove_views(path):
    """Leaves what the earlier release wrote."""
    added = query(path, "SELECT type, name FROM sqlite_master WHERE type = 'view'"
                        " OR type = 'table' AND name GLOB 'rows_*'")
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA synchronous = OFF;" +
                               "".join(f"DROP {row['type']} {row['name']};" for row in added))


def assert_same(stored, reported, ignored=OWN_COLUMNS):
    """In any order, and to the twelve digits of the JSON report."""
    def plain(value):
        return value if value is None or isinstance(value, str) else float(f"{value:.12g}")

    def bag(rows):
        return collections.Counter(
            tuple(plain(row.get(key) if key.endswith("_events") else row[key]) for key in keys)
            for row in rows)

    assert len(stored) == len(reported)
    keys = [key for key in (stored[0] if stored else ()) if key not in ignored]
    assert bag(stored) == bag(reported), keys


@pytest.mark.parametrize("language, text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_run_as_written(job, language, text):
    harness.require("sqlite3")
    result = run("sh" if language == "sh" else sys.executable, "-c", text, cwd=job)
    assert (result.returncode, result.stderr) == (0, "")
    if "report_waits" not in text and "report_call_paths" not in text:  # these rest on samples
        assert len(result.stdout.splitlines()) >= 3


def test_the_manual_lists_each_view_and_column(profile):
    listed = {name: re.findall(r"`(\w+)`", columns) for name, columns in
              re.findall(r"^\| `(report_\w+)` \|[^|]+\|([^|]+)\|$", MANUAL, re.MULTILINE)}
    assert listed == {name: [row["name"] for row in query(profile, f"PRAGMA table_info({name})")]
                      for name in views_of(profile)}


def test_sums_are_the_reports(profile):
    views, whole = views_of(profile), report(profile)
    memory = whole["memory"]
    expected = {
        "run": [{**whole["run"], **whole["efficiency"]}],
        "mpi_calls": whole["mpi"]["calls"], "mpi_sites": whole["mpi"]["sites"],
        "io_files": whole["io"]["files"], "io_sites": whole["io"]["sites"],
        "memory": [{**row, "kind": kind} for kind in
                   ("peak", "leaks", "kept_by_libraries", "live", "allocations")
                   for row in memory[kind]],
        "faults": memory["faults"], "left_out": [],
        **{key: whole[key] for key in ("notes", "ranks", "functions", "regions", "waits")},
        **{key: report(profile, "--view", key)[key] for key in ("tree", "lines")}}
    for name, rows in expected.items():
        assert_same(views[f"report_{name}"], rows)
    assert all(expected[name] for name in ("mpi_sites", "io_sites", "memory", "regions", "tree"))
    assert sum(row["wait_s"] for row in views["report_wait_sites"]) == pytest.approx(
        sum(row["wait_s"] for row in whole["waits"]))
    assert_same(views["report_call_paths"], views["report_tree"], ignored={"path"})
    assert "step > team" in {row["path"] for row in views["report_call_paths"]}


@pytest.mark.parametrize("rank", [0, 1])
def test_rows_by_rank_are_the_reports(profile, rank):
    whole = report(profile, "--rank", rank)
    for name, rows in (("functions", whole["functions"]), ("regions", whole["regions"]),
                       ("mpi_calls", whole["mpi"]["calls"])):
        stored = query(profile, f"SELECT * FROM report_{name}_by_rank WHERE rank = {rank}")
        assert len(stored) == len(query(profile, f"SELECT * FROM report_{name}"))
        assert_same([row for row in stored if row.get("total_s") or row["calls"]],
                    [row for row in rows if row.get("total_s") or row["calls"]],
                    ignored={"id", "rank"})
    (stored,) = query(profile, f"SELECT mpi_s FROM report_ranks WHERE rank = {rank}")
    assert stored["mpi_s"] == pytest.approx(sum(row["time_s"] for row in whole["mpi"]["calls"]))


def test_a_serial_run_has_counters_and_null_for_the_unmeasured(build):
    result = hookline("run", "-o", "run", "--counters", "task-clock", build("measured/split.c"),
                      "0.02")
    if "is not available" in result.stderr:
        pytest.skip("perf events are refused here")
    views = views_of("run/profile.db")
    rows = csv.DictReader(io.StringIO(report_text("run", "--view", "counters", "--format", "csv")))
    assert [(row["name"], row["self"], row["total"]) for row in views["report_counters"]] == [
        (row["name"], int(row["self"]), int(row["total"])) for row in rows]
    assert_same(views["report_tree"], report("run", "--view", "tree")["tree"])
    assert [row["mpi_s"] for row in views["report_ranks"]] == [None]
    assert views["report_run"][0]["load_balance"] is None
    assert all(row["calls"] is None for row in views["report_functions_by_rank"])


def views_of_import(*words):
    """They must have what the report has, and no more."""
    views = views_of(f"{imported(*words)}/profile.db")
    whole = report("imported")
    unmeasured = dict.fromkeys(("load_balance", "communication_efficiency", "parallel_efficiency"))
    assert_same(views["report_run"], [{**whole["run"], **unmeasured}])
    assert views["report_run"][0]["imported_from"] == whole["run"]["imported"]["format"]
    assert_same(views["report_notes"], whole["notes"])
    for name in ("ranks", "functions", "regions", "tree", "lines"):
        assert_same(views[f"report_{name}"], report("imported", "--view", name)[name] or [])
    assert not [name for name in views if views[name] and re.search("mpi|wait|mem|fault|_io", name)]
    return views


def test_imported_events_are_not_seconds():
    views = views_of_import(written("callgrind.out.1", CALLGRIND.format(90)),
                            written("callgrind.out.2", CALLGRIND.format(30)))
    assert {(row["name"], row["rank"]): (row["self_events"], row["total_events"])
            for row in views["report_functions_by_rank"]} == {
        ("main", 0): (10, 100), ("work", 0): (90, 90), ("main", 1): (10, 40), ("work", 1): (30, 30)}
    assert {value for rows in views.values() for row in rows
            for key, value in row.items() if key.endswith("_s")} == {None}
    assert ("work", "Dr", 14) in {(row["name"], row["counter"], row["self"])
                                  for row in views["report_counters"]}


def test_imported_totals_by_rank_are_exact_where_calls_go_in_circles():
    views = views_of_import(written("callgrind.out.1", (
        "events: Ir\nfn=main\n1 1\ncfn=even\ncalls=1 1\n1 100\n"
        "fn=even\n1 10\ncfn=odd\ncalls=1 1\n1 90\nfn=odd\n1 20\ncfn=even'2\ncalls=1 1\n1 70\n"
        "fn=even'2\n1 70\n")))
    assert {row["name"]: row["total_events"] for row in views["report_functions_by_rank"]} == {
        "main": 101, "even": 100, "odd": 90}


def test_imported_regions_have_no_cpu_time(profile):
    assert hookline("export", profile, "--to", "drhook", "-o", "files").returncode == 0
    views = views_of_import(*glob.glob("files/drhook.prof.*"))
    assert {(row["rank"], row["calls"]) for row in views["report_regions_by_rank"]
            if row["name"] == "step"} == {(0, 3), (1, 3)}
    assert all(row["wall_s"] and row["user_s"] is None for row in views["report_ranks"])


def test_imported_samples_have_no_wall_time(build):
    program = build("gprof/shapes.c", "-O0", "-g", "-pg", "-pthread")
    assert run(program).returncode == 0
    views = views_of_import("gmon.out", "--exe", program)
    assert views["report_run"][0]["wall_s"] is None
    assert harness.named(views["report_functions_by_rank"], "fib")["calls"] > 1


@pytest.mark.parametrize("kept, named", [("*", "run"), ("profile.db", "run"),
                                         ("profile.db", "run/profile.db")])
def test_merge_adds_the_views_to_an_earlier_profile_and_loses_nothing(job, profile, kept, named):
    os.mkdir("run")
    for path in (job / "run").glob(kept):
        shutil.copy(path, "run")
    remove_views("run/profile.db")
    os.chmod("run/profile.db", 0o600)
    before, files = report("run"), sorted(os.listdir("run"))
    assert not views_of("run/profile.db")
    result = hookline("merge", named)
    assert result.returncode == 0 and "Added the SQL views" in result.stdout, result.stderr
    assert views_of("run/profile.db") == views_of(profile)
    assert (report("run"), sorted(os.listdir("run"))) == (before, files)
    assert os.stat("run/profile.db").st_mode & 0o777 == 0o600


def test_a_lone_profile_is_not_said_to_have_lost_its_source(profile):
    shutil.copy(profile, "sent.db")
    assert "already" in hookline("merge", "sent.db").stdout
    result = hookline("merge", "sent.db", "--no-source")
    assert result.returncode == 2 and "no records" in result.stderr


def test_rows_by_rank_are_bounded_and_sums_stay_whole():
    count, ranks = 1000, 250
    files = [written(f"callgrind.out.{rank}", "events: Ir\n" + "".join(
        f"fn=f{number}\n1 {rank * number}\n" for number in range(1, count + 1))) for rank in (1, 2)]
    multiply_ranks(f"{imported(*files)}/profile.db", "many.db", ranks)
    remove_views("many.db")
    assert hookline("merge", "many.db").returncode == 0
    kept = 200000 // ranks
    assert query("many.db", "SELECT * FROM report_left_out") == [
        {"name": "report_functions_by_rank", "kept_rows": kept * ranks,
         "left_out_rows": (count - kept) * ranks}]
    functions = query("many.db", "SELECT * FROM report_functions ORDER BY self_events DESC")
    assert_same(functions, report("many.db", "--view", "functions")["functions"])
    assert [row["by_rank"] for row in functions] == [1] * kept + [0] * (count - kept)
    assert {row["id"]: ranks for row in functions if row["by_rank"]} == {
        row["id"]: row["ranks"] for row in query(
            "many.db", "SELECT id, count(*) AS ranks FROM report_functions_by_rank GROUP BY id")}


def test_the_stored_summary_of_a_hybrid_job_is_the_one_made_the_long_way(profile):
    multiply_ranks(profile, "many.db", 130,
                   ("endings", "mpi", "waits", "io", "resident", "call_arcs"))
    remove_views("many.db")
    assert hookline("merge", "many.db").returncode == 0
    assert_digest_changes_nothing("many.db", (), ("--format", "json"))
