"""Writes a Fortran call tree: 500 routines, 8 deep, with 4,373 call paths."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

ROUTINES_AT_LEVEL = (1, 4, 12, 36, 108, 113, 113, 113)


@dataclass(frozen=True)
class Hooks:
    """The statements that one tool needs in a routine. {name} stands for the region's name."""
    declare: str = ""
    enter: str = ""
    leave: str = ""


@dataclass(frozen=True)
class Routine:
    level: int
    index: int

    @property
    def symbol(self) -> str:
        return f"step_{self.level}_{self.index}"

    @property
    def region(self) -> str:
        return f"PHYSICS_MOD:{self.symbol.upper()}"

    def callees(self) -> list["Routine"]:
        if self.level + 1 == len(ROUTINES_AT_LEVEL):
            return []
        width = ROUTINES_AT_LEVEL[self.level + 1]
        count = width if self.level == 0 else 3
        return [Routine(self.level + 1, (3 * self.index + n) % width) for n in range(count)]

    def walk(self) -> Iterator["Routine"]:
        yield self
        for callee in self.callees():
            yield from callee.walk()


CALLS_IN_A_WALK = Counter(Routine(0, 0).walk())


def routine_source(routine: Routine, hooks: Hooks, reuse_buffer: bool) -> str:
    literal = f"'{routine.region}'"
    name = f"buffer(1:{len(routine.region)})" if reuse_buffer else literal
    # Callees overwrite the buffer, so the name is built again before leaving.
    build_name = f"{name} = {literal}" if reuse_buffer else ""
    return "\n".join([
        f"subroutine {routine.symbol}(calls, buffer)",
        hooks.declare,
        "integer(8) :: calls",
        "character(len=64) :: buffer",
        build_name,
        hooks.enter.format(name=name),
        "calls = calls + 1",
        *(f"call {callee.symbol}(calls, buffer)" for callee in routine.callees()),
        build_name,
        hooks.leave.format(name=name),
        "end subroutine\n",
    ])


def tree_source(hooks: Hooks, reuse_buffer: bool) -> str:
    return "".join(routine_source(routine, hooks, reuse_buffer) for routine in CALLS_IN_A_WALK)
