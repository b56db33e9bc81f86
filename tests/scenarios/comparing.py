"""What the tests of `hookline diff` and of its gate share."""

import json

from call_graphs import imported, written
from harness import hookline, unwrapped
from test_import import profile


def diff(*words, status=0):
    result = hookline("diff", *words)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def compared(*words, status=0):
    return json.loads(diff(*words, "--format", "json", status=status))


def refusal(*words):
    result = hookline("diff", *words)
    assert (result.returncode, result.stdout) == (2, "")
    return unwrapped(result.stderr)


def total(document, key):
    [row] = [row for row in document["totals"] if row["key"] == key]
    return row


def warning_kinds(document):
    return {warning["kind"] for warning in document["warnings"]}


def timed(run, program="./model", **seconds):
    """A run of exactly known times, by way of Dr.Hook's table."""
    rows = [(self_s, self_s, 1, f" {name}@1") for name, self_s in seconds.items()]
    text = profile(rows, routines=len(rows), program=program)
    return imported(written("table", text.replace("is 3.00", f"is {sum(seconds.values()):.2f}")),
                    into=run)


def counted(run, **instructions):
    """A run of exactly known instructions, by way of callgrind's file."""
    costs = "".join(f"fn={name}\n1 {count}\n" for name, count in instructions.items())
    return imported(written("counts", "events: Ir\n" + costs), into=run)
