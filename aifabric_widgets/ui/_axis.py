"""A chart's axis: it holds still, and widens only while the data would leave it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from aifabric_widgets import _checks, units

_MOST_TICKS = 7


@dataclass(frozen=True)
class Axis:
    """One axis of a chart: its label, its range and its ticks.

    `low` above `high` reverses the axis. `ticks` places and names ticks by hand; otherwise `format` names them.
    """

    label: str
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    format: Callable[[float], str] = units.format_number
    ticks: Mapping[Any, str] | None = None
    grid: bool = True

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            _checks.number(name, getattr(self, name), 1e-30 if self.log else -1e30, 1e30)
        if self.low == self.high:
            raise _checks.InputError(f"low and high must differ, and both are {self.low}.")


def span(axis: Axis, least: float, most: float) -> tuple[float, float]:
    """The range to show, widened in whole steps so that it does not creep along with a slider."""
    low, high = sorted((axis.low, axis.high))
    margin = 0 if axis.log else (high - low) * 1e-9
    if least < low - margin:
        low = 10.0 ** math.floor(math.log10(least)) if axis.log else high - _round_up(high - least)
    if most > high + margin:
        high = 10.0 ** math.ceil(math.log10(most)) if axis.log else low + _round_up(most - low)
    return (low, high) if axis.low < axis.high else (high, low)


def ticks(axis: Axis, start: float, end: float) -> dict[float, str]:
    if axis.ticks is not None:
        return dict(axis.ticks)
    low, high = sorted((start, end))
    if axis.log:
        powers = range(math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9) + 1)
        places = [10.0**power for power in powers[:: max(1, math.ceil(len(powers) / _MOST_TICKS))]]
    else:
        step = _round_up((high - low) / (_MOST_TICKS - 1))
        places = [step * i for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return {place: axis.format(place) for place in places}


def _round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= value * (1 - 1e-9))
