"""A panel's headline figures, and the sentence that explains them."""

import html
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aifabric_widgets import _checks, units


@dataclass(frozen=True)
class Stat:
    """One headline figure."""

    label: str
    value: float | str
    format: Callable[[float], str] = units.format_number

    def __post_init__(self) -> None:
        if not callable(self.format):
            raise _checks.InputError('format must be a function, such as units.format_time or "{:.1f} s".format.')
        if not isinstance(self.value, str) and not math.isfinite(self.value):
            raise ArithmeticError(f"{self.label!r} came out as {self.value}.")


@dataclass(frozen=True)
class Readout:
    """A panel's headline figures, and the sentence that explains them."""

    stats: Sequence[Stat]
    sentence: str

    def __str__(self) -> str:
        return as_text(self, None)


def as_text(readout: Readout, pinned: Readout | None) -> str:
    def row(stat: Stat) -> str:
        change = ", ".join(filter(None, _change(stat, pinned)))
        return f"{stat.label}: {shown(stat)}" + (f" ({change})" if change else "")

    return "\n".join([*map(row, readout.stats), readout.sentence])


def as_html(readout: Readout, pinned: Readout | None) -> str:
    def cell(stat: Stat) -> str:
        label, value, was, ratio = map(html.escape, (stat.label, shown(stat), *_change(stat, pinned)))
        return f"<div><small>{label} <strong>{ratio}</strong></small><b>{value}</b><em>{was}</em></div>"

    return f'<div class="aif-stats">{"".join(map(cell, readout.stats))}</div><p>{html.escape(readout.sentence)}</p>'


def shown(stat: Stat) -> str:
    return stat.value if isinstance(stat.value, str) else stat.format(stat.value)


def _change(stat: Stat, pinned: Readout | None) -> tuple[str, str]:
    """What it was when pinned, and the ratio where there is one."""
    if pinned is None:
        return "", ""
    old = next((each for each in pinned.stats if each.label == stat.label), None)
    if old is None:
        return "not pinned", ""
    if shown(old) == shown(stat):
        return "as pinned", ""
    was = f"was {shown(old)}"
    if isinstance(stat.value, str) or isinstance(old.value, str) or min(stat.value, old.value) <= 0:
        return was, ""
    smaller, larger = sorted((stat.value, old.value))
    factor = units.format_number(larger / smaller)
    return was, "" if factor == "1" else f"{'×' if stat.value > old.value else '÷'}{factor}"
