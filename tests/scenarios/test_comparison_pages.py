"""The pages of `hookline scaling` and `hookline diff` in a browser."""

import json

import pytest

from harness import hookline, named, unwrapped
from scaled import record, threaded

MARKUP = "<img src=x>"


@pytest.fixture(scope="module")
def runs(build, tmp_path_factory):
    """The second has more threads, and moves time from uneven_part to serial_part."""
    folder, program = tmp_path_factory.mktemp("pages"), threaded(build, output=MARKUP)
    return (record(program, folder / "one", 0.05, 0.1, 0.3),
            record(program, folder / "two", 0.4, 0.1, 0, threads=2))


def open_page(browser, *words, fragment=""):
    """Gives the same command's JSON."""
    result = hookline(*words, "-o", "page.html")
    assert result.returncode == 0, result.stderr
    browser.open("page.html", fragment)
    return json.loads(hookline(*words, "--format", "json").stdout)


def column(browser, table, number):
    return browser.evaluate(f"[...document.querySelectorAll('#{table} td:nth-child({number})')]"
                            ".map((cell) => cell.textContent)")


def test_the_scaling_page_has_the_answer_plots_and_tables(browser, runs):
    document = open_page(browser, "scaling", *runs)
    assert " ".join(document["verdict"]) in unwrapped(browser.text("#findings"))
    assert browser.text("#title") == MARKUP and "strong scaling" in browser.text("#facts")
    assert column(browser, "sizes", 6) == [f"{size['speedup']:.2f}" for size in document["sizes"]]
    factors = column(browser, "factors", 1)
    assert "OpenMP load balance" in factors and "MPI load balance" not in factors
    assert "in serial_part" in column(browser, "regions", 1)
    browser.do("hover", "canvas >> nth=0", {"position": {"x": 500, "y": 100}})
    assert "2 threads" in browser.text("#tooltip") and "Perfect: 2×" in browser.text("#tooltip")


def test_the_diff_page_has_the_answer_and_tables(browser, runs):
    document = open_page(browser, "diff", runs[0], "--vs", runs[1])
    assert " ".join(document["lead"]) in unwrapped(browser.text("#findings"))
    assert browser.text("#title") == MARKUP
    assert len(column(browser, "totals", 1)) == sum(
        total["base"] is not None or total["new"] is not None for total in document["totals"])
    assert "These runs do not hold:" in browser.text()
    shown = column(browser, "regions", 1)
    assert "in serial_part" in shown and "in uneven_part" in shown
    assert hookline("diff", runs[0], "--vs", runs[1], "--format", "html").stdout.startswith("<!doc")


@pytest.mark.noisy
def test_the_differential_flame_graph_shows_gains_losses_and_removed_code(browser, runs):
    document = open_page(browser, "diff", runs[0], "--vs", runs[1], fragment="view=flame")
    slower, removed = (f'.flame [aria-label^="{name},"]' for name in ("serial_part", "uneven_part"))
    assert "--wait" in browser.do("getAttribute", f"{slower} >> nth=-1", "style")
    assert "--user" in browser.do("getAttribute", f"{removed} >> nth=-1", "style")
    assert named(document["tree"]["nodes"], "uneven_part")["base_total"] > 0
    browser.do("click", f"{slower} >> nth=-1")
    assert not browser.do("isVisible", removed) and "Zoom out" in browser.text()
    browser.do("keyboard.press", "Escape")
    assert "Zoom out" not in browser.text()


def test_imported_names_stay_text_and_what_is_absent_is_no_zero(browser, runs, scratch):
    name = f"</script>{MARKUP.replace(' ', '/')}"
    for run in runs:
        assert hookline("export", run, "--to", "drhook", "-o", f"{run.name}.files").returncode == 0
        file, = (scratch / f"{run.name}.files").iterdir()
        file.write_text(file.read_text().replace("in serial_part", name))
        assert hookline("import", file, "-o", run.name).returncode == 0
    open_page(browser, "scaling", "one", "two")
    assert name in column(browser, "regions", 1) and set(column(browser, "regions", 4)) == {"–"}
    assert not browser.do("isVisible", "#factors")
    open_page(browser, "diff", "one", "--vs", "two")
    assert name in column(browser, "regions", 1)
    assert not any(label.startswith("Waiting") for label in column(browser, "totals", 1))
