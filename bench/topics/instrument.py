"""How long the source instrumenter takes, beside a pass of sed over the same file."""

from collections.abc import Iterator

from bench.table import Table, ratio
from bench.workbench import BenchError, Workbench

ROUNDS = 3
SMALL, LARGE = 125_000, 500_000
# Valid in both source forms.
PROCEDURE = """\
      subroutine step{number}(n, x)
! Scales what is positive.
      integer n, i
      real x(n)
      if (n .lt. 1) return
      do 10 i = 1, n
         if (x(i) .lt. 0) go to 20
         x(i) = 2*x(i) + 1
   10 continue
   20 end
"""


def times_s(bench: Workbench, name: str, lines: int) -> tuple[float, float, float]:
    """Of instrumenting, cleaning and sed."""
    path = bench.folder / name
    text = "".join(PROCEDURE.format(number=n) for n in range(lines // PROCEDURE.count("\n")))
    path.write_text(text)
    rounds = []
    for _ in range(ROUNDS):
        adding = bench.wall_ms([bench.hookline, "instrument", path])
        was_changed = path.stat().st_size > len(text)
        cleaning = bench.wall_ms([bench.hookline, "instrument", "--clean", path])
        if not was_changed or path.read_text() != text:
            raise BenchError(f"{path} was not instrumented and restored")
        rounds.append((adding, cleaning, bench.wall_ms(["sed", "-i", "s/return/return/", path])))
    adding, cleaning, floor = (min(column) / 1e3 for column in zip(*rounds))
    return adding, cleaning, floor


def measure(bench: Workbench) -> Iterator[Table]:
    table = Table("Instrumenting one Fortran file, s", ["add", "clean", "sed", "add / sed"])
    for form, name in ("free", "steps.f90"), ("fixed", "steps.f"):
        adding = {}
        for lines in SMALL, LARGE:
            adding[lines], cleaning, floor = times_s(bench, name, lines)
            table.row(f"{lines:,} lines, {form} form", f"{adding[lines]:.2f}", f"{cleaning:.2f}",
                      f"{floor:.2f}", ratio(adding[lines], floor))
        growth = adding[LARGE] / adding[SMALL]
        table.target(f"{LARGE:,} lines of {form} form take under 5 s", f"{adding[LARGE]:.2f} s",
                     adding[LARGE] < 5)
        table.target("four times the lines take under six times as long", f"{growth:.1f}",
                     growth < 6)
    yield table
