"""`hookline import`, its reader of Dr.Hook's files, and how imported runs show what they lack."""

import collections
import pathlib
import re
import resource

import pytest

import drhook
import harness
from answers import succeed
from browser import write_page
from call_graphs import survives_damage, written
from harness import hookline, named, report, report_text, unwrapped

HEADINGS = ("    #  % Time         Cumul         Self        Total     # of calls        Self"
            "       Total    Routine@<thread-id>")
FLAT = [(2.0, 2.0, 40, "*SOLVE@1"), (1.5, 1.5, 40, " SOLVE@2"), (0.75, 3.0, 1, " MAIN@1"),
        (0.25, 0.25, 3, " I/O@1:io.F90")]


def profile(rows=FLAT, proc=1, procs=1, routines=3, program="./model", clock="Wall-time"):
    """Each row is self time, total time, calls, and the rest of its lines."""
    threads = collections.Counter()
    for self_s, _, _, rest in rows:
        threads[int(re.findall(r"@(\d+)", rest)[-1])] += self_s
    return "\n".join([
        f"Profiling information for program='{program}', proc#{proc}:",
        f"\tNo. of instrumented routines called : {routines}",
        "\tInstrumentation started : 20240229 101500",
        "\tInstrumentation   ended : 20240229 101503",
        "\tInstrumentation overhead: 0.01%",
        "\tMemory usage : 110 MB (heap), 75 MB (rss), 0 MB (stack), 190 MB (vmpeak), 0 (paging)",
        f"\t{clock} is 3.00 sec on proc#{proc} ({procs} procs, {max(threads)} threads)",
        *(f"\tThread#{thread}: {threads[thread]:11.2f} sec (1.00%)" for thread in sorted(threads)),
        "", HEADINGS, " " * 77 + "(Size; Size/sec; Size/call; MinSize; MaxSize)",
        "        (self)        (sec)        (sec)        (sec)          ms/call     ms/call", "",
        *(f"{number:5} {1:8.2f} {1:12.3f} {self_s:12.3f} {total_s:12.3f} {calls:14} {1:11.2f} "
          f"{1:11.2f}   {rest}" for number, (self_s, total_s, calls, rest) in enumerate(rows, 1)),
        ""])


def attempt(*texts, words=(), run="run"):
    paths = [pathlib.Path(f"file{number}") for number in range(1, len(texts) + 1)]
    for path, text in zip(paths, texts):
        path.write_bytes(text.encode())
    return hookline("import", *paths, "-o", run, *words)


def imported(*texts, run="run", **options):
    result = attempt(*texts, run=run, **options)
    assert result.returncode == 0, result.stderr
    return report(run)


def refusal(*texts):
    result = attempt(*texts)
    assert result.returncode == 2
    assert not list(pathlib.Path().glob("run*"))
    return result.stderr


def figures(document):
    return {row["name"]: (round(row["self_s"], 6), round(row["total_s"], 6), row["calls"])
            for row in document["regions"]}


def warnings(document):
    return " ".join(note["text"] for note in document["notes"] if note["loud"])


def region_paths(run):
    paths = {None: ()}
    for row in report(run, "--view", "tree")["tree"]:
        paths[row["id"]] = (*paths[row["parent"]], row["name"])
    return set(paths.values()) - {()}


def run_ectrans(*launch, threads=1, **variables):
    harness.require("ectrans-benchmark-dp")
    drhook.hooked(*launch, "ectrans-benchmark-dp", "-t", "7", "-n", "1", TRAPFPE=0, **variables,
                  env={"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"})
    succeed(harness.HOOKLINE, "import", *pathlib.Path().glob("drhook.prof.*"), "-o", "run")
    return report("run")


def test_real_files_have_the_totals_of_drhook_merge():
    harness.require("drhook-merge")
    document = run_ectrans(*harness.MPIS[0].launch(2), OPT="prof,memprof")
    table = succeed("drhook-merge", "drhook.prof.1", "drhook.prof.2").stdout
    assert [row["rank"] for row in document["ranks"]] == [0, 1]
    assert document["run"]["wall_s"] == float(re.search(r"Max=([\d.]+)", table)[1])
    merged = re.findall(r"^ *[\d.]+% +(\S+) +\S+ +(\S+).* (\d+) : (\S+)$", table, re.M)
    assert merged
    for mean, most, calls, name in merged:
        region = named(document["regions"], name)
        assert region["mean_s"] == pytest.approx(float(mean), abs=0.00051)
        assert (region["max_s"], region["calls"]) == (float(most), int(calls))


@pytest.mark.parametrize("options, packed", [("cpuprof", 0), ("prof,callpath,cluster", 0),
                                             ("prof,callpath,nosize", 1)])
def test_real_variants_have_the_totals_of_their_rows(options, packed):
    document = run_ectrans(threads=2, OPT=options, CALLPATH_PACKED=packed)
    text = drhook.text(next(pathlib.Path().glob("drhook.prof.*")))
    sums = collections.defaultdict(lambda: [0, 0, 0])
    for row in filter(None, map(drhook.ROW.fullmatch, text.splitlines())):
        for column in range(3):
            sums[row[4].split("/")[-1]][column] += max(float(row[column + 1]), 0)
    assert figures(document) == {name: pytest.approx(tuple(row)) for name, row in sums.items()}
    whole = float(re.search(r"-time is (\S+)", text)[1])
    times = document["run"]["wall_s"], document["run"]["user_s"]
    assert times == ((None, whole) if options == "cpuprof" else (whole, None))
    assert ("call_paths" in document["run"]["imported"]["holds"]) == ("callpath" in options)


def test_export_then_import_keeps_the_totals(build):
    harness.record(drhook.script_program(build), "+MAIN", "spin", "team2:+K,spin,-K", "+a b",
                   "-a b", "-MAIN", env={"DR_HOOK": "1"})
    succeed(harness.HOOKLINE, "export", "run", "--to", "drhook", "-o", "files")
    succeed(harness.HOOKLINE, "import", "files/drhook.prof.1", "-o", "again")
    recorded = figures(report("run"))
    assert set(recorded) == {"MAIN", "K", "a b"}
    assert figures(report("again")) == {name: pytest.approx(row, abs=0.0011)
                                        for name, row in recorded.items()}


@pytest.mark.parametrize("clock", ["Wall-time", "Total CPU-time"])
def test_import_then_export_keeps_the_totals(clock):
    first = imported(profile(clock=clock))
    succeed(harness.HOOKLINE, "export", "run", "--to", "drhook", "-o", "files")
    assert clock in drhook.text("files/drhook.prof.1")
    assert figures(imported(drhook.text("files/drhook.prof.1"), run="again")) == figures(first)


def test_untidy_files_give_the_same_run():
    one, two = profile(procs=2), profile(proc=2, procs=2)
    clean = imported(one, two)
    assert figures(clean) == {"SOLVE": (7, 7, 160), "MAIN": (1.5, 6, 2), "I/O": (0.5, 0.5, 6)}
    echo = "".join(line for line in one.splitlines(True)[:9] if "Memory" not in line)
    log = f"job 7 starts\n 1 2 3 4 5 6 7 8 9\nWriting profiling information of proc#1\n{echo}done\n"
    memory = one.replace("Profiling", "Memory-profiling")
    forms = [(one.replace("\n", "\r\n"), two.replace("\n", "\n\n")), (log + one, two.rstrip()),
             (two + memory + one + "job 7 has ended\n",), (memory, two, one),
             (f"\ufeff{one}\ufeff{two}",)]
    for number, texts in enumerate(forms):
        assert imported(*texts, run=f"run{number}") == clean


def test_older_versions_and_odd_rows_are_read():
    rows = [(2.0, 2.0, 1 << 40, " a@b c@1:x@y.F90 [0,1]\n" + " " * 70 + "(1,024  5  7)"),
            (1.0, 1.0, 1, " *STAR@1"), (0.0, 0.0, 1, " @1"), (-0.001, 0.0, 2, " BRIEF@1")]
    text = profile(rows, routines=4).replace(" MB ", " MBytes ").replace("20240229 101500", "N/A")
    counted = (text.replace("Self       Total    R", "MIPS  MFlops   Div-%    R")
               .replace("1.00        1.00   ", "10  20  0.5   ")
               .replace("proc#1 (", "proc#1, 9 MFlops (ops#27*10^6), 5 MIPS (ops#15*10^6) ("))
    for run, form in (("plain", text), ("counted", counted)):
        document = imported(form, run=run)
        assert figures(document) == {"a@b c": (2, 2, 1 << 40), "*STAR": (1, 1, 1),
                                     "(unnamed)": (0, 0, 1), "BRIEF": (0, 0, 2)}
        assert document["ranks"][0]["peak_resident_bytes"] == 75 << 20
        assert document["run"]["started"] is None


def test_call_paths_are_read_listed_or_packed():
    paths = [(1, 3, ("MAIN",)), (0.5, 1, ("MAIN", "A")), (0.5, 0.5, ("MAIN", "A", "A")),
             (1, 1, ("MAIN", "I/O"))]
    forms = {"packed": lambda path: f" {'/'.join(path)}@1",
             "listed": lambda path: "\n".join([f" {path[-1]}@1",
                                               *(" " * 90 + name for name in path[-2::-1])])}
    for run, form in forms.items():
        document = imported(profile([(own, total, 1, form(path)) for own, total, path in paths]),
                            run=run)
        assert region_paths(run) == {path for _, _, path in paths}
        assert figures(document)["A"] == (1, 1, 2)


def test_a_cut_file_is_named_with_its_line():
    whole = profile()
    for end, line, cause in ((whole.index("\tMemory"), 5, "no table"),
                             (whole.index("ec on proc"), 7, "inside the header"),
                             (whole.index("MAIN@") + 2, 17, "inside a row"),
                             (whole.index("    4 "), 17, "after row 3, with 2 of 3 routines")):
        assert re.search(f"file1:{line}: .*{cause}", refusal(whole[:end]))
    assert "smallest rows" in warnings(imported(whole[:whole.index("    4 ")], words=["--partial"]))


def test_damaged_foreign_and_mismatched_files_are_refused():
    whole = profile()
    for texts, message in (
            ([whole.replace("0.750", "0.7x0")], "file1:17: a row is damaged"),
            ([whole.replace("SOLVE@2", "SOLVE@9")], "file1:16: a row is damaged"),
            ([re.sub(r"    2 .*\n", "", whole)], "file1:16: row 2 should come here"),
            ([whole, "a,b\n1,2\n"], "file2:1: no profile begins here"),
            ([""], "file1: the file is empty"),
            ([whole.replace("Profiling", "Memory-profiling")], "DR_HOOK_OPT=prof"),
            ([whole, whole.replace("0.750", "0.751")], "file2:1: rank 0 is also at file1:1"),
            ([whole, profile(proc=3, procs=4)], "file2:1: this job's size is 4"),
            ([whole, profile(clock="Total CPU-time")], "file2:1: this has CPU time")):
        assert message in refusal(*texts)
    assert "absent: No such file" in hookline("import", "absent", "-o", "run").stderr


def test_random_damage_does_no_harm():
    paths = profile([(2.0, 2.0, 4, " A@1\n" + " " * 90 + "MAIN"), (1.0, 3.0, 1, " MAIN@1")],
                    proc=2, procs=2, routines=2)
    survives_damage(written("seed", profile(procs=2) + paths), 3000)


def test_missing_repeated_and_unrelated_ranks_are_told():
    first = profile(procs=4)
    late = profile(proc=3, procs=4, program="other").replace("20240229", "20240301")
    document = imported(late, first, first)
    assert [row["rank"] for row in document["ranks"]] == [0, 2]
    assert figures(document)["MAIN"] == (1.5, 6, 2)
    for warning in ("No data from ranks 1", "different programs", "different runs"):
        assert warning in warnings(document)
    assert "Each rank counts once" in unwrapped(report_text("run"))


def test_a_run_is_whole_and_replaces_nothing():
    before = imported(profile())
    result = attempt(profile(program="other"))
    assert result.returncode == 2 and "already exists" in result.stderr
    succeed(harness.HOOKLINE, "merge", "run")
    assert report() == before
    assert [path.name for path in pathlib.Path("run").iterdir()] == ["profile.db"]
    result = hookline("import", "file1", "-o", "full",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert result.returncode == 2 and "cannot make the run full" in result.stderr
    assert drhook.files() == ["file1", "run"]


def test_what_the_files_lack_is_absent_everywhere():
    document = imported(profile())
    assert not warnings(document)
    for part, keys in ((document, "functions endings mpi waits memory io efficiency"),
                       (document["run"], "exit_code user_s system_s off_cpu_s samples"),
                       (document["ranks"][0], "pid node ending exit_code user_s samples"),
                       (document["regions"][0], "missing_ends open_at_end")):
        assert {key: part[key] for key in keys.split()} == dict.fromkeys(keys.split())
    summary = report_text("run")
    assert summary.startswith("model: imported from Dr.Hook, 1 rank x 2 threads, 3.0")
    assert "SOLVE takes the most wall time: 78%" in summary
    assert not re.search("exit|sample|user|unknown", summary)
    views = re.findall(r"^  (\w+) ", hookline("report", "--help").stdout.split("Views:")[1], re.M)
    for view in set(views) - {"summary", "regions", "timers", "ranks", "hookline"}:
        assert "not in Dr.Hook's files" in unwrapped(report_text("run", "--view", view)), view
    assert "user" not in report_text("run", "--view", "ranks")
    assert "SOLVE" in report_text("run", "--function", "solve")
    assert figures(report("run", "--thread", "1")) == {"SOLVE": (1.5, 1.5, 40)}
    for target in ("callgrind", "folded", "gmon", "otf2", "perfetto", "pprof"):
        result = hookline("export", "run", "--to", target, "-o", "out")
        assert result.returncode == 2 and "not in Dr.Hook's files" in result.stderr


@pytest.mark.unsanitized
def test_the_page_shows_regions_and_says_what_is_absent(browser):
    rows = [(2.0, 2.0, 4, " SOLVE@1\n" + " " * 90 + "MAIN"), (1.0, 3.0, 1, " MAIN@1")]
    imported(profile(rows, routines=2))
    browser.open(write_page("run"))
    assert unwrapped(browser.text("#tabs")) == "Overview Regions Flame graph"
    assert "imported from Dr.Hook" in browser.text("#facts")
    assert "not in Dr.Hook's files" in browser.text(".tiles")
    assert not re.search("(?i)no finding|no samples", browser.text())
    browser.show("regions")
    assert browser.evaluate("""[...document.querySelectorAll("[data-column=total_s]")]
        .map((cell) => Number(cell.dataset.value))""") == [2, 3]
    browser.show("flame")
    assert browser.evaluate("""[...document.querySelectorAll(".flame button")]
        .map((box) => Number(box.dataset.value))""") == pytest.approx([3, 3, 2])
