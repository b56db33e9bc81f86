"""Compares reports with what the programs of tests/programs/measured say of themselves."""

import pytest

from harness import named, report, run


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result


def self_measured(result):
    """The program's lines of "NAME SECONDS"."""
    return {name: float(seconds) for name, seconds in map(str.split, result.stdout.splitlines())}


def assert_split(document, truth):
    """Each function's total is right to within 5% of the sum."""
    assert truth
    reported = {name: named(document["functions"], name)["total_s"] for name in truth}
    assert reported == pytest.approx(truth, abs=0.05 * sum(truth.values()))


def names(rows):
    return {row["name"] for row in rows}


def calls(document):
    return {region["name"]: region["calls"] for region in document["regions"]}


def tree_paths(*words):
    """The tree's rows, each under the names that lead to it. A region's name is in brackets."""
    paths = {None: ()}
    rows = report(*words, "--view", "tree")["tree"]
    for row in rows:
        name = f"[{row['name']}]" if row["kind"] == "region" else row["name"]
        paths[row["id"]] = (*paths[row["parent"]], name)
    return {paths[row["id"]]: row for row in rows}


def cpu_along(paths, *steps):
    """The CPU seconds of the stacks that pass through all the steps, in this order."""
    def passes(path):
        rest = iter(path)
        return all(step in rest for step in steps)
    return sum(row["self_s"] for path, row in paths.items()
               if row["kind"] == "function" and passes(path))
