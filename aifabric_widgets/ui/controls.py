"""A panel's controls: plain ipywidgets, with whole labels and values in their units."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets

from aifabric_widgets import _checks, units
from aifabric_widgets.ui import _setting

__all__ = ["count", "menu", "player", "steps", "switch"]


def steps(
    label: str, values: Iterable[float], value: float, format: Callable[[float], str] = units.format_number
) -> ipywidgets.SelectionSlider:
    """A slider through the given values, such as the speeds in which NICs are sold."""
    slider = _setting.Steps(description=label, options=[(format(each), each) for each in sorted(values)])
    slider._format = format
    _setting.assign(label, slider, value)
    return slider


def count(label: str, low: int, high: int, value: int) -> ipywidgets.IntSlider:
    """A slider through the whole numbers from `low` to `high`."""
    value = _checks.count(label, value, low, high)
    return ipywidgets.IntSlider(description=label, min=low, max=high, value=value)


def player(label: str, last: int, value: int = 0) -> ipywidgets.IntSlider:
    """A slider from 0 to `last`, with buttons to play, pause and step."""
    return _setting.Player(description=label, min=0, max=last, value=_checks.count(label, value, 0, last))


def menu(label: str, options: Iterable[str] | Mapping[str, Any], value: Any) -> ipywidgets.Dropdown:
    """A list to choose from.

    `options` is a list of names, or maps what is shown to what the model gets (anything but None).
    """
    shown = list(options.items()) if isinstance(options, Mapping) else list(options)
    dropdown = ipywidgets.Dropdown(description=label, options=shown)
    _setting.assign(label, dropdown, value)
    return dropdown


def switch(label: str, value: bool = False) -> ipywidgets.Checkbox:
    """A box to tick."""
    return ipywidgets.Checkbox(description=label, value=_checks.flag(label, value), indent=False)
