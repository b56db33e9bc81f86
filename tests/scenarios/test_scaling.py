"""`hookline scaling`, on a program that keeps to the times that it is given."""

import csv
import json
import math
import os

import pytest
from pytest import approx

import harness
from harness import hookline, named, note_kinds, unwrapped
from scaled import record, threaded


def scaling_text(*words):
    result = hookline("scaling", *words)
    assert result.returncode == 0, result.stderr
    return result.stdout


def scaling(*words):
    return json.loads(scaling_text(*words, "--format", "json"))


def lost_to(size):
    return {cause["kind"]: cause["lost_s"] for cause in size["causes"]}


@pytest.fixture(scope="module")
def amdahl(build, tmp_path_factory):
    """Two thirds are serial, on 1 and 2 threads."""
    folder = tmp_path_factory.mktemp("amdahl")
    return [record(threaded(build), folder / f"threads-{count}", 0.4, 0.2, 0, threads=count)
            for count in (1, 2)]


@pytest.fixture(scope="module")
def uneven(build, tmp_path_factory):
    """Rank 0 has work of its own: on 1 rank, 2 ranks, and 2 ranks of 2 threads."""
    folder, mpi = tmp_path_factory.mktemp("uneven"), harness.MPIS[1]
    harness.require(mpi.launcher)
    program = build("scaled.c", "-fopenmp", "-DWITH_MPI", *harness.LINKED, mpi=mpi)
    return [record(program, folder / f"{ranks}x{threads}", 0, 0.2, 0.4, threads=threads,
                   launch=mpi.launch(ranks)) for ranks, threads in ((1, 1), (2, 1), (2, 2))]


@pytest.fixture(scope="module")
def brief(build, tmp_path_factory):
    """A repeat on 2 threads, and a run that fails."""
    folder = tmp_path_factory.mktemp("brief")
    return (record(threaded(build), folder / "repeat", 0.01, 0, 0, threads=2),
            record(threaded(build), folder / "failure", 0, 0, 0, threads=2, status=3))


def test_runs_are_ordered_by_cores_and_the_assumption_is_stated(amdahl):
    base, doubled = (harness.report(run)["run"]["wall_s"] for run in amdahl)
    strong, weak = scaling(*reversed(amdahl)), scaling("--weak", *amdahl)
    assert [size["cores"] for size in strong["sizes"]] == [1, 2]
    assert strong["sizes"][1]["speedup"] == approx(base / doubled)
    assert strong["sizes"][1]["efficiency"] == approx(base / doubled / 2)
    assert weak["sizes"][1]["efficiency"] == approx(base / doubled)
    assert "taken as strong scaling" in scaling_text(*amdahl)
    assert "taken as weak scaling" in scaling_text("--weak", *amdahl)


@pytest.mark.noisy
def test_serial_code_is_named(amdahl):
    document = scaling(*amdahl)
    size = document["sizes"][1]
    assert document["stops_at_cores"] == 2
    assert "Scaling stops at 2 threads" in document["verdict"][0]
    assert any("serial code" in text and "serial_part" in text for text in document["verdict"])
    assert lost_to(size)["serial"] == approx(0.2, abs=0.04)
    assert size["openmp"]["serial_efficiency"] == approx(0.6, abs=0.06) and size["mpi"] is None
    assert document["regions"][0]["name"] == "in serial_part"
    assert document["regions"][0]["work_s"] == approx(0.2, abs=0.03)


@pytest.mark.noisy
def test_waiting_is_told_apart_from_work(uneven):
    document = scaling(*uneven[:2])
    assert lost_to(document["sizes"][1])["rank-imbalance"] == approx(0.2, abs=0.04)
    assert any("imbalance between ranks" in text and "uneven_part" in text
               for text in document["verdict"])
    exchange, cause = (named(document["regions"], name) for name in ("exchange", "in uneven_part"))
    assert (exchange["work_s"], exchange["wait_s"]) == approx((0, 0.2), abs=0.04)
    assert (cause["lost_s"], cause["uneven_s"]) == approx((0, 0.2), abs=0.04)
    barrier = named(document["functions"], "MPI_Barrier < main")
    assert barrier["wait_s"] > 0.04 and barrier["work_s"] == 0


def test_efficiencies_multiply_and_agree_with_the_report(uneven):
    sizes = scaling(*uneven)["sizes"]
    assert [size["size"] for size in sizes] == [
        "1 rank x 1 thread", "2 ranks x 1 thread", "2 ranks x 2 threads"]
    for run, size in zip(uneven, sizes):
        openmp = dict(size["openmp"])
        assert size["mpi"] == approx(harness.report(run)["efficiency"])
        assert size["parallel_efficiency"] == approx(
            size["mpi"]["parallel_efficiency"] * openmp["parallel_efficiency"])
        assert openmp.pop("parallel_efficiency") == approx(math.prod(openmp.values()))
        assert size["global_efficiency"] == approx(
            size["parallel_efficiency"] * size["computation_scalability"])
        assert sum(lost_to(size).values()) == approx(size["lost_s"], abs=1e-6)


def test_text_fits_and_csv_has_the_figures_of_json(uneven, amdahl, scratch):
    assert max(len(line) for line in scaling_text(*uneven).splitlines()
               if str(uneven[0].parent) not in line) <= 100
    assert scaling_text(*amdahl, "-o", "study.csv") == ""
    rows = list(csv.DictReader((scratch / "study.csv").read_text().splitlines()))
    assert [float(row["speedup"]) for row in rows] == approx(
        [size["speedup"] for size in scaling(*amdahl)["sizes"]])
    assert rows[1]["mpi_load_balance"] == "" and rows[1]["openmp_load_balance"] != ""


def test_repeats_are_averaged_without_those_that_failed(amdahl, brief):
    document = scaling(*amdahl, *brief, amdahl[1] / "profile.db")
    walls = [harness.report(run)["run"]["wall_s"] for run in (amdahl[1], brief[0])]
    size = document["sizes"][1]
    assert (size["runs"], size["wall_s"]) == (2, approx(sum(walls) / 2))
    assert [size["min_wall_s"], size["max_wall_s"]] == approx(sorted(walls))
    assert [run["name"] for run in document["runs"] if run["left_out"]] == [str(brief[1])]
    assert "failed-run" in note_kinds(document)


def test_a_run_that_failed_early_is_no_success(amdahl, brief):
    text = unwrapped(scaling_text(amdahl[0], brief[1]))
    assert "failure failed (exit 3)" in text and "scales well" not in text


def test_a_larger_size_that_does_well_is_named(build, amdahl, scratch):
    quick = record(threaded(build), scratch / "quick", 0, 0, 0, threads=3)
    verdict = scaling("--weak", record(threaded(build), scratch / "base", 0.3, 0, 0), amdahl[1],
                      quick)["verdict"]
    assert "Scaling stops at 2 threads" in verdict[0] and "With 3 threads, though" in verdict[-1]


def test_another_program_gets_a_warning(amdahl):
    harness.record("true")
    assert "unrelated" in note_kinds(scaling("run", amdahl[1]))


@pytest.mark.noisy
def test_threads_on_one_core_get_a_warning(build, amdahl, scratch):
    crowded = record(threaded(build), scratch / "crowded", 0, 1.6, 0, threads=4,
                     launch=("taskset", "-c", min(os.sched_getaffinity(0))))
    document = scaling(amdahl[0], crowded)
    assert document["sizes"][1]["oversubscribed"] and "oversubscribed" in note_kinds(document)
    assert "too few free cores" in document["verdict"][1]
    assert not any("more computation" in text for text in document["verdict"])


def test_imported_profiles_show_what_they_lack_as_absent(uneven):
    for run in uneven[:2]:
        assert hookline("export", run, "--to", "drhook", "-o", f"{run.name}.files").returncode == 0
        files = [f"{run.name}.files/{name}" for name in os.listdir(f"{run.name}.files")]
        assert hookline("import", *files, "-o", run.name).returncode == 0
    document = scaling("1x1", "2x1")
    size = document["sizes"][1]
    assert size["ranks"] == 2 and size["speedup"] > 0 and not document["functions"]
    assert {size[key] for key in ("parallel_efficiency", "global_efficiency", "mpi", "openmp",
                                  "causes", "oversubscribed")} == {None}
    exchange = named(document["regions"], "exchange")
    assert exchange["lost_s"] != 0 and exchange["wait_s"] is None
    assert "No POP efficiencies" in scaling_text("1x1", "2x1")


def test_bad_input_names_the_cause(amdahl, brief):
    for words, cause in [((), "two or more runs"), (amdahl[:1], "two or more runs"),
                         ((amdahl[1], brief[0]), "every run used 2 cores"),
                         ((amdahl[0], "absent"), "absent"),
                         ((*amdahl, "--format", "pdf"), "choose text, json, csv or html"),
                         ((*amdahl, "-o", amdahl[1] / "profile.db"), "profile.db")]:
        result = hookline("scaling", *words)
        assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
