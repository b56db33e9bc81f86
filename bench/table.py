"""One block of the benchmark's output: figures, notes, and the targets that they meet or miss."""

from dataclasses import dataclass, field
from typing import Optional

LABEL_WIDTH = 54
CELL_WIDTH = 11


@dataclass
class Target:
    text: str
    measured: str
    holds: bool


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def row(self, label: str, *cells: str) -> None:
        self.rows.append((label, cells))

    def target(self, text: str, measured: str, holds: bool) -> None:
        self.targets.append(Target(text, measured, holds))

    def render(self) -> str:
        rows = [(self.title, tuple(self.columns))]
        rows += [(f"  {label}", cells) for label, cells in self.rows]
        lines = [label.ljust(LABEL_WIDTH) + "".join(cell.rjust(CELL_WIDTH) for cell in cells)
                 for label, cells in rows]
        lines += [f"  ({note})" for note in self.notes]
        lines += [f"  {'holds ' if target.holds else 'MISSED'}  {target.text}: {target.measured}"
                  for target in self.targets]
        return "\n".join(line.rstrip() for line in lines)


def ratio(value: float, reference: Optional[float]) -> str:
    """A dash where the reference is absent, or either figure is lost in the noise."""
    if reference is None or reference <= 0 or value <= 0:
        return "-"
    return f"{value / reference:.2f}" if value >= reference / 10 else f"{value / reference:.3f}"
