"""`hookline html`, and the page's overview, functions, flame graph and callers in a browser."""


import pytest

import harness
from browser import write_page
from harness import named
from many_ranks import multiply_ranks
from ranks import record_job, total_wait, where

MARKUP = "</script><img src=x.png>"
in_browser = pytest.mark.unsanitized


def close(value):
    return pytest.approx(value, abs=1e-6)


@pytest.fixture(scope="module")
def job(build, tmp_path_factory):
    mpi = harness.MPIS[1]
    harness.require(mpi.launcher)
    program = build("mpi/shown.c", *harness.LINKED, mpi=mpi)
    return record_job(tmp_path_factory.mktemp("shown"), mpi, 2, program, MARKUP)


@pytest.fixture(scope="module")
def page(job):
    return write_page(job.folder / "run")


def function_rows(browser):
    """By name, in the table's order. Functions of one name are summed."""
    rows = {}
    for name, cells in browser.evaluate("""[...document.querySelectorAll("tbody tr")].map((row) =>
            [row.cells[0].textContent, [...row.querySelectorAll("[data-column]")].map((cell) =>
                [cell.dataset.column, Number(cell.dataset.value)])])"""):
        rows[name] = {key: value + rows.get(name, {}).get(key, 0) for key, value in cells}
    return rows


def assert_cpu_times(rows, document):
    for name in {row["name"] for row in document["functions"] if row["total_s"]}:
        for column in ("self", "total"):
            expected = sum(row[f"{column}_s"] for row in where(document["functions"], name=name))
            assert rows[name][column] == close(expected), name


def neighbours(browser, side):
    return dict(browser.evaluate(f"""[...document.querySelectorAll("#{side} li")].map((item) =>
        [item.firstChild.textContent, Number(item.dataset.value)])"""))


@in_browser
@pytest.mark.noisy
def test_the_overview_gives_the_reports_conclusions_and_their_evidence(browser, job, page):
    document = job.report()
    browser.open(page)
    text = harness.unwrapped(browser.text("body"))
    assert "imbalance" in {finding["kind"] for finding in document["findings"]}
    for row in document["findings"] + document["notes"]:
        assert harness.unwrapped(row["text"]) in text
    balance = browser.text('[data-tile="Load balance"] strong')
    assert int(balance[:-1]) == pytest.approx(100 * document["efficiency"]["load_balance"], abs=1)
    assert browser.evaluate('document.querySelectorAll(".memory polyline").length') == 2
    assert "MPI_Barrier" in browser.do("textContent", "#findings details pre")
    browser.do("click", '#findings a[title="MPI_Barrier"]')
    assert browser.text("#chosen h2") == "MPI_Barrier"


@in_browser
@pytest.mark.noisy
def test_functions_agree_with_the_report_under_each_filter(browser, job, page):
    document = job.report()
    browser.open(page, "view=functions")
    rows = function_rows(browser)
    assert_cpu_times(rows, document)
    assert rows["meet"]["mpi"] == close(named(document["mpi"]["calls"], "MPI_Barrier")["time_s"])
    assert rows["meet"]["wait"] == close(total_wait(document["waits"], function="meet"))
    assert rows["hoard"]["heap"] == where(document["memory"]["peak"], function="hoard")[0]["bytes"]
    browser.filter(rank=1, thread=0)
    assert_cpu_times(function_rows(browser), job.report("--rank", "1", "--thread", "0"))
    browser.filter(rank="x")
    assert "no list of ranks" in browser.text("#notices")


@in_browser
@pytest.mark.noisy
def test_a_time_range_divides_the_samples_and_says_so(browser, job, page):
    document = job.report("--rank", "0")
    browser.open(page, "view=functions&rank=0")
    middle = document["run"]["wall_s"] / 2
    browser.filter(to=middle)
    assert "estimate" in browser.text("#view .notice")
    early = function_rows(browser)
    browser.filter(to="", **{"from": middle})
    late = function_rows(browser)
    assert "last_phase" in late and "last_phase" not in early
    assert sum(row["self"] for row in [*early.values(), *late.values()]) == pytest.approx(
        document["run"]["sampled_s"], rel=0.02)


@in_browser
def test_sorting_searching_and_themes_work_by_keyboard_and_survive_a_reload(browser, page):
    browser.open(page, "view=functions")
    browser.do("press", '[data-focus="sort heap"]', "Enter")
    browser.do("waitForSelector", '[aria-sort] [data-focus="sort heap"]')
    heap = browser.evaluate("""[...document.querySelectorAll("[data-column=heap]")].map(
        (cell) => Number(cell.dataset.value))""")
    assert heap[0] and heap == sorted(heap, reverse=True)
    for key in ("t", "/", "H", "o", "a", "r"):
        browser.do("keyboard.press", key)
    browser.open(page, browser.do("url").partition("#")[2])
    assert list(function_rows(browser)) == ["hoard"]
    assert browser.evaluate("isDark()")


@in_browser
@pytest.mark.noisy
def test_the_flame_graph_leads_to_callers_and_recursion_counts_once(browser, job, page):
    document = job.report()
    descend = named(document["functions"], "descend")
    browser.open(page, "view=flame")
    whole = browser.do("getAttribute", '[data-focus="call 0"]', "data-value")
    assert float(whole) == close(sum(row["self_s"] for row in document["functions"]))
    browser.do("click", '.flame [aria-label^="descend,"]')
    browser.do("keyboard.press", "ArrowDown")
    browser.do("keyboard.press", "Enter")
    assert browser.evaluate('[...document.querySelectorAll(".above")].pop().ariaLabel').startswith(
        "descend,")
    browser.show("callers")
    assert neighbours(browser, "callers") == {"main": close(descend["total_s"])}
    callees = neighbours(browser, "callees")
    assert sum(callees.values()) == close(descend["total_s"] - descend["self_s"])
    browser.do("click", '#callees a[title="spin"]')
    browser.do("waitForSelector", '#chosen h2:text-is("spin")')
    assert set(neighbours(browser, "callers")) == {"descend", "last_phase"}


@in_browser
def test_markup_in_names_stays_text(browser, page):
    browser.open(page)
    assert MARKUP in browser.text("#facts") and MARKUP in browser.text()
    assert browser.evaluate("document.images.length") == 0
    assert "default-src 'none'" in page.read_text() and MARKUP not in page.read_text()


@in_browser
def test_a_crash_comes_first_and_its_source_can_be_left_out(browser, build):
    harness.record(build("cases/segv_null.c"), status=-11)
    ending = harness.report("run")["endings"][0]
    browser.open(write_page("run", "--no-source"))
    first = browser.text(".verdict")
    assert ending["text"] in first and f"segv_null.c:{ending['line']}" in first
    assert "HERE" in str(ending) and not browser.evaluate('JSON.stringify(data).includes("HERE")')


@in_browser
@pytest.mark.noisy
def test_many_ranks_are_folded_into_groups_and_the_page_says_so(browser, job):
    multiply_ranks(job.folder / "run" / "profile.db", "many.db", 1030)
    browser.open(write_page("many.db"), "view=functions&rank=1029")
    assert "folded into groups of 2" in browser.text("#view .notice")
    assert_cpu_times(function_rows(browser),
                     harness.report("many.db", "--view", "functions", "--rank", "1028-1029"))


@pytest.mark.parametrize("words, complaint", [
    (["-o", "missing/page.html"], "cannot write missing/page.html"),
    ([], "such as -o profile.html"),
    (["-o", "page.html", "--rank", "9"], "has no rank 9"),
])
def test_a_bad_request_is_explained_and_leaves_no_file(job, scratch, words, complaint):
    result = harness.hookline("html", job.folder / "run", *words)
    assert result.returncode == 2 and complaint in result.stderr
    assert not list(scratch.iterdir())
