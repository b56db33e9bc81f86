"""The page's timeline and MPI charts, in Chromium."""

import urllib.parse

import pytest

import harness
import ranks
from browser import write_page

pytestmark = pytest.mark.unsanitized

STEPS = 10


def record(folder, build, *options):
    mpi = harness.Mpi("mpich")
    harness.require(mpi.launcher)
    program = build("mpi/halo.c", *harness.LINKED, mpi=mpi)
    job = ranks.record_job(folder, mpi, 2, program, STEPS, 0.01, options=options)
    return write_page(job.folder / "run"), job.report("--view", "mpi")["mpi"]


@pytest.fixture(scope="module")
def traced(tmp_path_factory, build):
    return record(tmp_path_factory.mktemp("traced"), build, "--trace")


@pytest.fixture(scope="module")
def sampled(tmp_path_factory, build):
    return record(tmp_path_factory.mktemp("sampled"), build)


def state(browser):
    return dict(urllib.parse.parse_qsl(browser.evaluate("location.hash.slice(1)")))


def table(browser, name):
    rows = browser.evaluate(f"[...document.querySelectorAll('#{name} tbody tr')]"
                            ".map((row) => [...row.cells].map((cell) => cell.textContent))")
    return {row[0]: row[1:] for row in rows}


def point(browser, canvas, across, down):
    box = browser.evaluate(f"document.getElementById('{canvas}').getBoundingClientRect().toJSON()")
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def press(browser, *keys):
    for key in keys:
        browser.do("keyboard.press", key)


def reported_pairs(browser, mpi):
    return {f"From rank {row['rank']} to rank {row['peer']}":
            [str(row["sent_messages"]), browser.evaluate(f"formatBytes({row['sent_bytes']})")]
            for row in mpi["peers"]}


def test_a_message_shows_the_stack_and_source_at_both_ends(browser, traced):
    browser.open(traced[0], "view=timeline")
    assert f"with {2 * STEPS} messages" in browser.text("#timeline-status")
    assert "no trace" not in browser.text()
    press(browser, "m")
    assert "Message from rank 0 to rank 1" in browser.text("#picked")
    assert "2.0 kB · tag 7" in browser.text("#picked")
    for end, call in ((1, "MPI_Isend"), (2, "MPI_Recv")):
        assert "exchange" in browser.text(f".end:nth-child({end}) .stack")
        assert f"{call}(" in browser.text(f".end:nth-child({end}) .here")


def test_the_timeline_is_moved_clicked_and_restored_from_its_address(browser, traced):
    browser.open(traced[0], "view=timeline")
    press(browser, "+")
    zoomed = state(browser)
    press(browser, "ArrowRight")
    assert float(state(browser)["t0"]) > float(zoomed["t0"])

    browser.do("mouse.move", *point(browser, "timeline", 0.3, 0.5))
    browser.do("mouse.down")
    browser.do("mouse.move", *point(browser, "timeline", 0.8, 0.5))
    browser.do("mouse.up")
    assert float(state(browser)["t0"]) < float(zoomed["t0"])

    first_solve = browser.evaluate("runHistory().lanes[1].levels[1][0]")
    start, end = (browser.evaluate(f"runHistory().events.{key}[{first_solve}]")
                  for key in ("start", "end"))
    browser.open(traced[0], f"view=timeline&rank=1&t0={start}&t1={end}")
    browser.do("mouse.click", *point(browser, "timeline", 0.5, 0.64))
    picked = browser.text("#picked")
    assert picked.startswith("solve") and "Rank 1" in picked
    browser.do("reload")
    assert browser.text("#picked") == picked

    browser.do("mouse.wheel", 0, -300)
    assert harness.wait_until(lambda: float(state(browser)["t0"]) > start + 1e-4)
    visible = state(browser)
    browser.do("click", "text=Filter by this range")
    assert float(state(browser)["from"]) == pytest.approx(float(visible["t0"]), abs=1e-4)
    assert float(state(browser)["to"]) == pytest.approx(float(visible["t1"]), abs=1e-4)


def test_the_charts_agree_with_the_report(browser, traced):
    page, mpi = traced
    browser.open(page, "view=charts")
    shown = table(browser, "calls")
    for call in mpi["calls"]:
        assert shown[call["name"]][:2] == [str(call["calls"]),
                                           browser.evaluate(f"formatBytes({call['bytes']})")]
    assert table(browser, "pairs") == reported_pairs(browser, mpi)
    for axis in ("time", "duration", "bytes", "rank", "call"):
        browser.do("selectOption", '[data-focus="Bins of"]', axis)
        browser.do("selectOption", '[data-focus="Up"]', axis)
        assert state(browser)["hx"] == state(browser)["sy"] == axis
        assert (sum(int(calls) for calls, in table(browser, "bins").values())
                == sum(int(row[0]) for row in shown.values()))


def test_the_charts_obey_the_filter_and_lead_to_the_timeline(browser, traced):
    browser.open(traced[0], "view=charts&call=MPI_Isend&hx=bytes&sx=rank&sy=call&rank=1")
    assert table(browser, "bins") == {"32 B to 56 B": ["5"], "3.2 kB to 5.6 kB": ["5"]}
    assert list(table(browser, "pairs")) == ["From rank 1 to rank 0"]

    sent = browser.evaluate("[...runHistory().messages.sent.slice(-2)]")
    browser.filter(**{"from": sum(sent) / 2})
    assert table(browser, "bins") == {"32 B to 56 B": ["1"]}
    assert table(browser, "pairs") == {"From rank 1 to rank 0": ["1", "40 B"]}

    x, y = point(browser, "scatter", 0.5, 137 / 290)
    while browser.evaluate("byId('tooltip').hidden"):
        x += 3
        assert x < point(browser, "scatter", 0.7, 0)[0], "no dot"
        browser.do("mouse.move", x, y)
    browser.do("mouse.click", x, y)
    assert state(browser)["view"] == "timeline"
    assert browser.text("#picked").startswith("MPI_Isend")


def test_without_a_trace_the_page_says_so_and_the_matrix_is_exact(browser, sampled):
    page, mpi = sampled
    browser.open(page, "view=timeline&t0=x&rows=-1&pick=e99999999")
    assert "drawn from samples and long waits" in browser.text()
    press(browser, "n")
    assert "Call stack" in browser.text("#picked")
    browser.show("charts")
    assert table(browser, "pairs") == reported_pairs(browser, mpi)
