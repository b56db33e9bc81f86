"""Runs of many ranks and nodes, from the generator in bench/."""

import contextlib
import os
import pathlib
import shutil
import sqlite3

import pytest

import harness
from harness import hookline, report, report_text, unwrapped
from many_ranks import assert_digest_changes_nothing

RANKS, NODES, LATE_RANK = 256, 8, 170  # enough for two cores to share the sums


def generate(folder, ranks, nodes):
    result = harness.run(harness.BUILD / "bench/generator/generate_run", folder, ranks, nodes)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    run = tmp_path_factory.mktemp("scale") / "run"
    generate(run, RANKS, NODES)
    assert hookline("merge", run).returncode == 0
    return run / "profile.db"


def changed(profile, statement):
    shutil.copy(profile, "changed.db")
    with contextlib.closing(sqlite3.connect("changed.db")) as database, database:
        database.execute(statement)
    return "changed.db"


def note_on_missing_ranks(run):
    notes = report(run, "--view", "ranks")["notes"]
    return [note["text"] for note in notes if note["kind"] == "missing-ranks"]


def test_the_late_rank_is_found(profile):
    text = unwrapped(report_text(profile))
    assert f"exit 0, {RANKS} ranks" in text and "WARNING" not in text
    assert f"for rank {LATE_RANK}, in MPI_Allreduce < advance" in text
    assert f"Meanwhile rank {LATE_RANK} is in refine_mesh" in text


def test_what_the_merge_stores_is_what_the_long_way_gives(profile):
    assert_digest_changes_nothing(
        profile, (), ("--format", "json"), ("--view", "callers"), ("--rank", "5-9"),
        ("--view", "regions", "--function", "ocean"))


@pytest.mark.parametrize("view", ["functions", "tree", "lines"])
def test_several_cores_add_up_as_one_does(profile, view):
    words = ("report", profile, "--view", view, "--format", "csv")
    alone = harness.run("taskset", "-c", min(os.sched_getaffinity(0)), harness.HOOKLINE, *words)
    assert "limit_000" in alone.stdout and hookline(*words).stdout == alone.stdout


def test_the_summary_reads_the_costs_of_no_rank(profile):
    emptied = changed(profile, "DELETE FROM process_data")
    assert report_text(emptied).splitlines()[:-1] == report_text(profile).splitlines()[:-1]
    assert "profile.db is damaged" in report_text(emptied, "--view", "functions")


@pytest.mark.parametrize("change", [
    "version = 'other', json = replace(json, 'refine_mesh', 'outdated')",
    "costs = x'00', json = '{'",
    "json = replace(json, '\"text\"', '\"test\"')"])
def test_a_digest_that_is_damaged_or_of_another_version_is_passed_over(profile, change):
    text = report_text(changed(profile, f"UPDATE digest SET {change}"))
    assert text.splitlines()[:-1] == report_text(profile).splitlines()[:-1]


def test_missing_nodes_are_named_and_taken_in_when_they_come():
    generate("run", 12, 4)
    for node in ("node0000", "node0003"):
        os.rename(f"run/{node}.rec", node)
    text = unwrapped(report_text("run"))
    assert "No data from ranks 0-2,9-11 of 12" in text and "from node0000, node0003;" in text
    assert "6 ranks" in text and "Meanwhile rank 8 is in refine_mesh" in text
    os.rename("node0000", "run/node0000.rec")
    (note,) = note_on_missing_ranks("run")
    assert "ranks 9-11 of 12" in note and "from node0003;" in note
    os.rename("node0003", "run/node0003.rec")
    assert not note_on_missing_ranks("run") and "12 ranks" in report_text("run")


@pytest.mark.parametrize("listed, named", [
    ("node[0000,0001-0002],gpu7,r[1-2]n[08-09]", "node0002, gpu7, r1n08, r1n09, r2n08, r2n09;"),
    ("node[0000-0019].cluster", "node0009.cluster and 10 more;"),
    ("alias[0-2]", None), ("node[0000-0002", None), ("node[0000-]x[", None),
    ("node[0-99999999999999999999]" + "x" * 120, None)])
def test_only_a_node_list_that_fits_the_records_is_believed(listed, named):
    generate("run", 3, 3)
    os.remove("run/node0002.rec")
    pathlib.Path("run/nodes").write_text(f"{listed}\n")
    (note,) = note_on_missing_ranks("run")
    assert "rank 2 of 3" in note
    assert named in note if named else note.endswith("of the others.")


def test_a_keeper_saves_the_nodes_of_its_slurm_step():
    harness.record("/usr/bin/python3", "-c", "import time\nwhile time.process_time() < 0.06: pass",
                   env={"SLURM_JOB_ID": str(os.getpid()), "SLURM_STEP_ID": "0",
                        "SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0", "SLURM_NODEID": "0",
                        "SLURMD_NODENAME": "cn1", "SLURM_STEP_NODELIST": "cn[1-2]"})
    assert harness.wait_until(lambda: not harness.keepers(pathlib.Path.cwd()))
    (note,) = note_on_missing_ranks("run")
    assert "rank 1 of 2" in note and "No record has come from cn2;" in note
    assert "do not share the run folder" in note
