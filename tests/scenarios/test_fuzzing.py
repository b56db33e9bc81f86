"""The fuzzers' targets for stored runs and unwind tables: their findings, and seeded inputs."""

import pathlib
import random

import stored
from harness import BUILD, ROOT, run

# A finding is a list of edits to this run, and means nothing for another.
EDITED_COMMIT = "6094fd0"
FINDINGS = ROOT / "tests" / "fuzz" / "findings"


def survives(target, path, rounds=0):
    result = run(BUILD / "tests" / f"fuzz_{target}", rounds, path, env={"FUZZ_RUN": "run"})
    assert result.returncode == 0, f"{path}: {result.stderr}"


def test_findings_stay_mended():
    """Some show only under the sanitizers."""
    stored.unpack(EDITED_COMMIT)
    findings = sorted(FINDINGS.iterdir())
    assert findings
    for finding in findings:
        survives(finding.name.partition("-")[0], finding)


def test_random_edits_to_a_run_do_no_harm():
    stored.unpack(EDITED_COMMIT)
    for target, size, rounds in (("record", 256, 4), ("profile", 24, 6)):
        pathlib.Path("edits").write_bytes(random.Random(1).randbytes(size))
        survives(target, "edits", rounds)


def test_random_damage_to_unwind_tables_does_no_harm(build):
    program = build("threads/delays.c", "-fopenmp")
    result = run("objcopy", "-Obinary", "-j.eh_frame_hdr", "-j.eh_frame", program, "seed")
    assert result.returncode == 0, result.stderr
    survives("eh_frame", "seed", 3000)
