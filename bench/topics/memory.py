"""The runtime's memory in LAMMPS, by its own account and by the kernel's, at two run lengths."""

from collections.abc import Iterator
from dataclasses import dataclass

from bench.table import Table, ratio
from bench.workbench import BenchError, Command, Workbench
from bench.workloads import run_lammps

STEPS = (150, 600)
LARGEST_MIB = 16
# A longer run meets a few new call paths, and fills more of the timeline's fixed budget.
LARGEST_GROWTH_MIB = 0.5


@dataclass
class Footprint:
    recording_mib: float
    bare_peak_mib: float
    recorded_peak_mib: float

    @property
    def added_mib(self) -> float:
        return self.recorded_peak_mib - self.bare_peak_mib


def result_and_peak_mib(bench: Workbench, recorder: Command, steps: int) -> tuple[str, float]:
    peaks = bench.folder / "peaks_kib"
    peaks.unlink(missing_ok=True)
    result = run_lammps(bench, recorder, ["time", "-f", "%M", "-a", "-o", peaks], steps)
    return result, max(map(int, peaks.read_text().split())) / 1024


def footprint(bench: Workbench, steps: int) -> Footprint:
    recorder, run = bench.recorder()
    expected, bare_mib = result_and_peak_mib(bench, [], steps)
    result, recorded_mib = result_and_peak_mib(bench, recorder, steps)
    if result != expected:
        raise BenchError(f"LAMMPS gave '{result}' under Hookline and '{expected}' alone")
    return Footprint(bench.report(run)["run"]["recording_bytes"] / 2**20, bare_mib, recorded_mib)


def measure(bench: Workbench) -> Iterator[Table]:
    short, long = runs = [footprint(bench, steps) for steps in STEPS]
    table = Table("Memory of the largest LAMMPS rank, MiB", [f"{steps} steps" for steps in STEPS])
    table.row("floor: peak resident, LAMMPS alone", *(f"{r.bare_peak_mib:.2f}" for r in runs))
    table.row("peak resident that Hookline adds", *(f"{r.added_mib:.2f}" for r in runs))
    table.row("peak resident with Hookline / floor",
              *(ratio(r.recorded_peak_mib, r.bare_peak_mib) for r in runs))
    table.row("the recording, as Hookline counts it", *(f"{r.recording_mib:.2f}" for r in runs))

    largest_mib = max(max(r.recording_mib, r.added_mib) for r in runs)
    growth_mib = long.recording_mib - short.recording_mib
    table.target(f"under {LARGEST_MIB} MiB by either count", f"{largest_mib:.2f} MiB",
                 largest_mib < LARGEST_MIB)
    table.target(f"the recording does not grow with run length (within {LARGEST_GROWTH_MIB} MiB)",
                 f"{growth_mib:+.2f} MiB", growth_mib < LARGEST_GROWTH_MIB)
    yield table
