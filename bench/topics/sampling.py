"""The time that sampling at the default rate takes from a spinning thread, 20 frames deep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from bench import perf
from bench.default_rate import default_rate_hz
from bench.rounds import error_of_median, interleave
from bench.table import Table, ratio
from bench.workbench import BenchError, Command, Workbench

# A virtual machine interrupts the loop more than sampling does, and unevenly. Many short runs,
# each set against the unsampled run of its round, cancel that.
ROUNDS = 31
LARGEST_SHARE = 0.01

BARE = "no sampling"
FLOOR = "floor: an empty handler on the perf task clock"
HOOKLINE = "Hookline"
TIMER = "Hookline --clock timer"
PEER = "peer: perf record --call-graph dwarf"


@dataclass
class Spin:
    stolen_share: float
    rate_hz: float


def spin(bench: Workbench, command: Command, rate_hz: float) -> Spin:
    return Spin(float(bench.run(command).split()[0]), rate_hz)


def spin_recorded(bench: Workbench, *options: str) -> Spin:
    """Takes the rate from the samples that arrived, since a timer may deliver fewer than asked."""
    recorder, run = bench.recorder(*options)
    stolen_share, ran_s = map(float, bench.run([*recorder, "./spin"]).split())
    samples = bench.report(run)["run"]["samples"]
    if samples == 0:
        raise BenchError(f"{run} holds no samples")
    return Spin(stolen_share, samples / ran_s)


def measure(bench: Workbench) -> Iterator[Table]:
    rate_hz = default_rate_hz(bench)
    bench.compile_c("spin", ["spin.c"])
    bench.compile_c("spin_floor", ["spin.c", "empty_sampler.c"], f"-DRATE_HZ={rate_hz}")
    table = Table("Sampling at the default rate", ["Hz", "us each", "% of time", "/ floor",
                                                   "/ peer"])
    cases: dict[str, Callable[[], Spin]] = {
        BARE: partial(spin, bench, ["./spin"], 0),
        FLOOR: partial(spin, bench, ["./spin_floor"], rate_hz),
        HOOKLINE: partial(spin_recorded, bench),
        TIMER: partial(spin_recorded, bench, "--clock", "timer"),
        PEER: partial(spin, bench, [*perf.record_stacks(rate_hz), "./spin"], rate_hz),
    }
    if not perf.is_available(bench):
        del cases[FLOOR], cases[PEER]
        table.notes.append(perf.UNAVAILABLE)

    spins = interleave(cases, ROUNDS)
    background = [one.stolen_share for one in spins.pop(BARE)]
    added = {label: [one.stolen_share - bare for one, bare in zip(results, background)]
             for label, results in spins.items()}
    shares = {label: median(values) for label, values in added.items()}
    for label, share in shares.items():
        rate = median(one.rate_hz for one in spins[label])
        table.row(label, f"{rate:.0f}", f"{share / rate * 1e6:.1f}", f"{share * 100:.2f}",
                  ratio(share, shares.get(FLOOR)), ratio(share, shares.get(PEER)))
    table.notes += [
        "from the gaps that the loop sees, so the kernel's part and timer ticks count too",
        f"{median(background):.2%} of gaps without sampling subtracted",
        "perf unwinds later: see the merge topic",
    ]
    for label in (HOOKLINE, TIMER):
        table.target(f"{label} costs under {LARGEST_SHARE:.0%}",
                     f"{shares[label]:.2%} +- {error_of_median(added[label]):.2%}",
                     shares[label] < LARGEST_SHARE)
    yield table
