"""Repeated measurement on a machine whose speed drifts."""

from collections.abc import Callable, Mapping
from math import sqrt
from statistics import median, quantiles
from typing import TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def interleave(cases: Mapping[Key, Callable[[], Result]], rounds: int) -> dict[Key, list[Result]]:
    """Runs every case once a round, so that drift falls on all of them alike."""
    results: dict[Key, list[Result]] = {key: [] for key in cases}
    for _ in range(rounds):
        for key, case in cases.items():
            results[key].append(case())
    return results


def error_of_median(values: list[float]) -> float:
    """Half of the 95% interval, as in the notches of a box plot."""
    lower, _, upper = quantiles(values)
    return 1.57 * (upper - lower) / sqrt(len(values))


def medians(cases: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    return {key: median(values) for key, values in interleave(cases, rounds).items()}
