"""One program, linked against fiat, with and without Hookline in front of Dr.Hook."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from bench.rounds import interleave
from bench.table import Table, ratio
from bench.topics.regions import build_tree
from bench.workbench import BenchError, Environment, Workbench

# A shared core changes speed twofold within seconds, so a gain is taken between neighbouring runs.
ROUNDS = 11
QUIET_START = {"DR_HOOK": "1", "DR_HOOK_SILENT": "1", "DR_HOOK_ASSERT_MPI_INITIALIZED": "0",
               "OMP_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Mode:
    label: str
    env: Environment
    least_gain: int
    less_empty_hook: bool = False


MODES = (
    Mode("profiling", {"DR_HOOK_OPT": "prof"}, 7),
    Mode("tracebacks only, less an empty hook", {}, 8, less_empty_hook=True),
    Mode("timeline", {"DR_HOOK_TIMELINE": "1"}, 1),
    Mode("timeline at every call", {"DR_HOOK_TIMELINE": "1", "DR_HOOK_TIMELINE_FREQ": "1"}, 1),
)


def call_ns(bench: Workbench, program: str, env: Environment) -> float:
    # Timeline lines come before and after the figure.
    lines = bench.run([program], {**QUIET_START, **env}).splitlines()
    cost_ns = float([line for line in lines if len(line.split()) == 2][-1].split()[0])
    profiles = list(bench.folder.glob("drhook.prof.*"))
    if bool(profiles) != ("DR_HOOK_OPT" in env):
        raise BenchError(f"{len(profiles)} profiles were written with {env}")
    for profile in profiles:
        profile.unlink()
    return cost_ns


def measure(bench: Workbench) -> Iterator[Table]:
    bench.compile_c("libfloor.so", ["floor_hooks.c"], "-shared", "-fPIC")
    empty = bench.compile_c("libempty.so", ["empty_drhook.c"], "-shared", "-fPIC")
    for hooks in ("bare", "drhook"):
        build_tree(bench, False, hooks)

    in_front = {"LD_PRELOAD": str(bench.build / "lib/libhookline.so")}
    cases = {"bare": partial(call_ns, bench, "./bare", {}),
             "empty": partial(call_ns, bench, "./drhook", {"LD_PRELOAD": str(empty)})}
    for mode in MODES:
        cases[f"own {mode.label}"] = partial(call_ns, bench, "./drhook", {**mode.env, **in_front})
        cases[f"peer {mode.label}"] = partial(call_ns, bench, "./drhook", mode.env)
    rounds_ns = interleave(cases, ROUNDS)
    bare_ns, empty_ns = median(rounds_ns["bare"]), median(rounds_ns["empty"])

    table = Table("A DR_HOOK pair in the same binary, ns", ["Hookline", "Dr.Hook", "/ peer"])
    for mode in MODES:
        bases = rounds_ns["empty" if mode.less_empty_hook else "bare"]
        own, peer = ([total - base for total, base in zip(rounds_ns[f"{tool} {mode.label}"], bases)]
                     for tool in ("own", "peer"))
        share = median(ours / theirs for ours, theirs in zip(own, peer))
        table.row(mode.label, f"{median(own):.1f}", f"{median(peer):.1f}", ratio(share, 1))
        wanted = "no dearer" if mode.least_gain == 1 else f"{mode.least_gain} times cheaper"
        table.target(f"{mode.label}: {wanted}", f"{ratio(1, share)} times",
                     0 < share <= 1 / mode.least_gain)
    table.notes.append(f"{bare_ns:.1f} ns of bare walk subtracted; an empty hook adds "
                       f"{empty_ns - bare_ns:.1f} ns")
    yield table
