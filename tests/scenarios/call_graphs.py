"""What the tests of importing other tools' files share."""

import pathlib

from harness import BUILD, hookline, report, run, unwrapped


def imported(*words, into="imported"):
    result = hookline("import", *words, "-o", into)
    assert result.returncode == 0, result.stderr
    return into


def refusal(*words):
    """What an import says as it fails. It must leave nothing behind."""
    before = set(pathlib.Path().iterdir())
    result = hookline("import", *words, "-o", "refused")
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    assert set(pathlib.Path().iterdir()) == before
    return unwrapped(result.stderr)


def functions(run, *words):
    """By name; the first wins where several modules have one."""
    rows = report(run, "--view", "functions", *words)["functions"]
    return {row["name"]: row for row in reversed(rows)}


def exported(run_name, target):
    """The file, and what the command says of it."""
    result = hookline("export", run_name, "--to", target, "-o", target)
    assert result.returncode == 0, result.stderr
    return pathlib.Path(target), unwrapped(result.stderr)


def survives_damage(path, rounds, **env):
    """A short, seeded run of the fuzzer's target."""
    result = run(BUILD / "tests" / "fuzz_import", str(rounds), path, env=env)
    assert result.returncode == 0, result.stderr


def written(name, content):
    pathlib.Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name
