"""`hookline diff --fail-above`. tests/unit/test_statistics.c has its rates over more trials."""

import pathlib
import random

import pytest

from comparing import compared, counted, diff, refusal, timed
from harness import hookline, unwrapped

GATE = ("--fail-above", "5")


@pytest.mark.slow
def test_noise_passes_and_a_slowdown_fails():
    chance = random.Random(1)

    def runs(name, seconds):
        return [timed(f"{name}{number}", SOLVE=seconds * chance.gauss(1, 0.05) - 10, OUTPUT=10)
                for number in range(20)]

    usual, slow = runs("usual", 100), runs("slow", 120)
    caught = 0
    for _ in range(20):
        ten = chance.sample(usual, 10)
        assert "Gate passed" in diff(*ten[:5], "--vs", *ten[5:], *GATE)
        result = hookline("diff", *ten[:5], "--vs", *chance.sample(slow, 5), *GATE)
        caught += result.returncode == 1 and "esponsible: SOLVE" in unwrapped(result.stdout)
    assert caught >= 19


def test_a_pass_says_what_the_noise_could_hide():
    base = [timed(f"base{seconds}", SOLVE=seconds) for seconds in (8, 10, 12)]
    new = [timed(f"new{seconds}", SOLVE=seconds) for seconds in (9, 11, 13)]
    assert "The noise could hide a rise of" in unwrapped(diff(*base, "--vs", *new, *GATE))


def test_a_region_is_judged_by_itself():
    sides = timed("a", SOLVE=1, OUTPUT=9), "--vs", timed("b", SOLVE=2, OUTPUT=7), *GATE
    assert compared(*sides)["gate"]["status"] == "passed"
    assert compared(*sides, "--region", "OUTPUT")["gate"]["status"] == "passed"
    assert compared(*sides, "--region", "SOLVE", status=1)["gate"]["responsible"] == "SOLVE"


def test_instructions_are_judged_exactly():
    base, words = counted("base", main=900, work=100), ("--metric", "Ir", *GATE)
    diff(base, "--vs", counted("at", main=900, work=150), *words)
    gate = compared(base, "--vs", counted("above", main=900, work=151), *words, status=1)["gate"]
    assert (gate["status"], gate["responsible"]) == ("failed", "work")


def test_an_absent_metric_does_not_pass_as_zero():
    sides = counted("counted", work=100), timed("timed", SOLVE=1)
    assert "the new side has not measured Ir" in refusal(sides[0], "--vs", sides[1], *GATE,
                                                         "--metric", "Ir")
    assert "the new side has not measured wall time" in refusal(sides[1], "--vs", sides[0], *GATE,
                                                                "--metric", "wall")


@pytest.mark.parametrize("ending", ["exit 3", "kill -KILL $$"])
def test_a_failed_run_never_passes(ending):
    hookline("run", "-o", "good", "sh", "-c", "sleep 0.1")
    hookline("run", "-o", "bad", "sh", "-c", ending)
    for base, new in ("good", "bad"), ("bad", "good"):
        document = compared(base, "--vs", new, *GATE, status=2)
        assert (document["verdict"], document["gate"]["status"]) == ("unknown", "refused")
    assert diff("good", "--vs", "bad").startswith("No verdict: bad ")


def test_the_log_says_why_when_the_report_goes_to_a_file():
    result = hookline("diff", timed("a", SOLVE=1), "--vs", timed("b", SOLVE=2), *GATE,
                      "--format", "markdown", "-o", "diff.md")
    assert result.returncode == 1 and "Responsible: SOLVE" in unwrapped(result.stderr)
    assert "**Gate FAILED" in pathlib.Path("diff.md").read_text()


def test_a_pattern_that_matches_too_much_does_not_pass():
    base = [timed(f"base{number}", SOLVE=10) for number in range(2)]
    new = [timed(f"new{number}", SOLVE=20) for number in range(2)]
    for extra, cause in (new, "on both sides"), ([timed("x", "./x", BURN=90)], "several programs"):
        assert cause in compared(*base, *extra, "--vs", *new, *GATE, status=2)["gate"]["text"]
    assert "Gate passed" in diff(*base, "--vs", *base, *GATE)


def test_a_renamed_routine_is_not_blamed():
    sides = timed("a", OLD=9, SOLVE=1), "--vs", timed("b", RENAMED=9, SOLVE=3)
    assert compared(*sides, *GATE, status=1)["gate"]["responsible"] == "SOLVE"


def test_a_small_part_of_the_change_is_not_responsible():
    base, new = (timed(f"run{seconds}", **{f"STEP{step}": seconds for step in range(10)})
                 for seconds in (1, 2))
    assert compared(base, "--vs", new, *GATE, status=1)["gate"]["responsible"] is None


def test_the_manuals_step_imports_into_a_folder_that_is_not_there():
    sides = counted("runs/base", work=100), "--vs", counted("runs/new", work=102)
    diff(*sides, "--metric", "Ir", "--fail-above", "1", status=1)
