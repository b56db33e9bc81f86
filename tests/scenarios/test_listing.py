"""Source and disassembly show the costs where they fell, from profile.db alone."""

import csv
import io
import json
import os
import re
import shutil

import pytest

from browser import write_page
from harness import PROGRAMS, hookline, named, record, report, report_text, run, unwrapped

pytestmark = pytest.mark.noisy

AWKWARD = b"/*\tcaf\xe9 \x1b[2J\x07 </script> */"


def compile_copy(folder, *flags):
    text = (PROGRAMS / "listing/hot_line.c").read_bytes().replace(b"/* AWKWARD */", AWKWARD)
    (folder / "hot.c").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")
                                   + b"// \0" + b"\x80" * 5000)
    assert run("gcc", "-O1", *flags, "hot.c", "-o", "hot", cwd=folder).returncode == 0
    return folder / "hot"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """A profile.db whose program, source and records are gone."""
    folder = tmp_path_factory.mktemp("listing")
    (folder / "work").mkdir()
    record("--rate", "1000", compile_copy(folder / "work", "-g"), cwd=folder / "work")
    shutil.move(folder / "work/run/profile.db", folder)
    shutil.rmtree(folder / "work")
    return folder / "profile.db"


def rows(profile, view, *words):
    return report(profile, "--view", view, *words)[view]


@pytest.mark.parametrize("view", ["source", "disassembly"])
def test_costs_fall_on_the_hot_line(alone, view):
    listed = rows(alone, view)
    assert "HOT" in max(listed, key=lambda row: row["self_s"])["text"]
    assert (sum(row["self_s"] for row in listed if row["function"] == "churn")
            == pytest.approx(named(report(alone)["functions"], "churn")["self_s"]))
    call = max(rows(alone, view, "--function", "main"), key=lambda row: row["total_s"])
    assert "CALL" in call["text"]
    if view == "disassembly":
        assert re.match("call|bl", call["instruction"]) and call["callee"] == "churn"
    table = csv.DictReader(io.StringIO(report_text(alone, "--view", view, "--format", "csv")))
    assert len(list(table)) == len(listed)
    assert "/* HOT */" in report_text(alone, "--view", view)


def test_awkward_text_is_clean(alone):
    text = report_text(alone, "--view", "source", "--function", "churn")
    assert "    /*  caf\xe9 \ufffd[2J\ufffd </script> */\n" in text
    assert not re.search("[\x00-\x09\x0b-\x1f\ufeff]", text)


def test_stripped_code_is_disassembled(tmp_path):
    record("--rate", "1000", compile_copy(tmp_path, "-s"))
    hottest = [row for row in rows("run", "disassembly") if row["part"] == 0]
    assert hottest[0]["function"] == f"hot+{hottest[0]['address']}"
    assert any("div" in row["instruction"] for row in hottest)
    addresses = [row["address"] for row in hottest]
    theirs = run("objdump", "-dw", f"--start-address={addresses[0]}", "hot").stdout
    assert addresses == ["0x" + address for address in
                         re.findall(r"^ +(\w+):\t", theirs, re.MULTILINE)[:len(addresses)]]
    assert "build it with -g" in report_text("run", "--view", "source")


def test_changed_missing_and_withheld_source(tmp_path):
    record(compile_copy(tmp_path, "-g"), "crash", status=-6)
    assert b"SECRET" in (tmp_path / "run/profile.db").read_bytes()
    assert hookline("merge", "run", "--no-source").returncode == 0
    assert b"SECRET" not in (tmp_path / "run/profile.db").read_bytes()
    assert "--no-source" in hookline("report", "run", "--view", "disassembly").stderr

    later = os.stat("hot").st_mtime + 10
    os.utime("hot.c", (later, later))
    hookline("merge", "run")
    assert "hot.c has changed since the build" in unwrapped(report_text("run", "--view", "source"))
    os.remove("hot.c")
    hookline("merge", "run")
    for view in ("source", "disassembly"):
        assert "hot.c was missing" in unwrapped(report_text("run", "--view", view))


def test_a_run_without_source_stays_so(tmp_path):
    record("--no-source", "--quiet", compile_copy(tmp_path, "-g"))
    assert {row["text"] for row in rows("run", "source")} == {None}
    assert rows("run", "disassembly") == []


def seconds(text):
    number, unit = text.split()
    return float(number) * {"s": 1, "ms": 1e-3}[unit]


@pytest.mark.unsanitized
def test_the_page_agrees_and_obeys_its_filter(alone, browser):
    page = write_page(alone)
    for view, key in (("source", "line"), ("disassembly", "address")):
        browser.open(page, f"view={view}")
        place = browser.text("[data-peak] .place")
        row = next(row for row in rows(alone, view) if str(row[key]) == place)
        assert "HOT" in row["text"]
        assert seconds(browser.text("[data-peak] .self")) == pytest.approx(row["self_s"], rel=0.06)
    browser.show("source")
    assert "caf\xe9 \ufffd[2J\ufffd </script>" in browser.text()
    whole_s = seconds(browser.text("[data-peak] .self"))
    browser.filter(to=report(alone)["run"]["wall_s"] / 2)
    assert seconds(browser.text("[data-peak] .self")) < whole_s
    browser.open(page, "view=source&function=main")
    assert "CALL" in browser.text("[data-peak]")
    around = browser.evaluate(f"sourceAround({json.dumps(row['file'])}, {row['line']}, 1)")
    assert [line["number"] - row["line"] for line in around["lines"]] == [-1, 0, 1]

    browser.open(write_page(alone, "--no-source"), "view=source")
    assert "--no-source" in browser.text()
    assert not re.search("HOT|div", browser.evaluate("JSON.stringify(data.listing)"))
