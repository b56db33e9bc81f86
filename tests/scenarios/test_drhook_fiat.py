"""Hookline in front of the real Dr.Hook, which is also the reference."""

import collections
import pathlib
import re
import signal

import pytest

from answers import succeed
from drhook import (LIBRARY, assert_parsers_can_read, call_tree, calls, calls_over_threads, hooked,
                    script)
from harness import HOOKLINE, LINKED, MPIS, require

ECTRANS = ("ectrans-benchmark-dp", "-t", "21", "-n", "2", "--norms")


@pytest.fixture
def with_fiat(build):
    modules = list(pathlib.Path("/usr/lib").glob("*/fortran/*/fiat/yomhook.mod"))
    if not modules:
        pytest.skip("libfiat-dev is not installed")
    return build("drhook/with_fiat.f90", "-fopenmp", f"-I{modules[0].parent}", *LINKED, "-lfiat")


def merged_calls(*paths):
    require("drhook-merge")
    table = succeed("drhook-merge", *paths).stdout
    return {name: int(count)
            for count, name in re.findall(r"^ *[\d.]+%.* (\d+) : (\S+)$", table, re.M)}


def test_link_order_puts_hookline_in_front(with_fiat):
    result = hooked(with_fiat, OPT="prof")
    assert calls() == {"OUTER@1": 1, "INNER@1": 1, "INNER@2": 1}
    assert "EC_DRHOOK" not in result.stderr


def test_fiats_abort_works_in_a_parallel_region(with_fiat):
    result = hooked(with_fiat, "abort", status=-signal.SIGABRT)
    assert re.search(r"ABOR1.*planted", result.stderr)
    assert call_tree(result.stderr)[:2] == ["OUTER", " INNER"]


def test_the_parsers_read_the_files(build):
    script(build, "+MAIN spin team2:+K,spin,-K +a@b -a@b -MAIN", launch=MPIS[0].launch(2),
           OPT="prof")
    for path in "drhook.prof.1", "drhook.prof.2":
        assert_parsers_can_read(path)
    assert merged_calls("drhook.prof.1", "drhook.prof.2").items() >= {"MAIN": 2, "K": 4}.items()


@pytest.mark.slow
@pytest.mark.parametrize("ranks, threads", [(0, 1), (2, 1), (2, 2)])
def test_ectrans_has_the_norms_and_calls_of_the_real_drhook(ranks, threads, monkeypatch, scratch):
    require(ECTRANS[0])
    launch = MPIS[0].launch(ranks) if ranks else []

    def outcome(folder, *command):
        (scratch / folder).mkdir()
        monkeypatch.chdir(scratch / folder)
        result = hooked(*command, *ECTRANS, OPT="prof", TRAPFPE=0,
                        env={"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"})
        norms = re.findall(r"(?i)max error.*", result.stdout)
        profiles = sorted(pathlib.Path().glob("drhook.prof.*"))
        assert norms and len(profiles) == max(ranks, 1)
        return norms, [calls_over_threads(path) for path in profiles]

    real = outcome("real", *launch)
    assert len(real[1][0]) > 15
    for folder, command in (("preloaded", [*launch, "env", f"LD_PRELOAD={LIBRARY}"]),
                            ("run", [HOOKLINE, "run", *launch])):
        assert outcome(folder, *command) == real
        assert_parsers_can_read("drhook.prof.1")
        merged = merged_calls(*pathlib.Path().glob("drhook.prof.*"))
        assert merged and merged.items() <= sum(real[1], collections.Counter()).items()
