"""Hookline's default sampling rate, which floors and peers are given too."""

from bench.workbench import Workbench


def default_rate_hz(bench: Workbench) -> int:
    recorder, run = bench.recorder()
    bench.run([*recorder, bench.compile_c("rate_probe", ["trivial.c"])])
    return int(bench.report(run)["run"]["rate_hz"])
