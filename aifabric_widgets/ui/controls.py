"""A panel's controls: plain ipywidgets, with whole labels and values in their units."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets
import traitlets

from aifabric_widgets import _checks, units

__all__ = ["count", "menu", "player", "steps", "switch"]


class _Steps(ipywidgets.SelectionSlider):  # type: ignore[misc]
    _format: Callable[[float], str]


class _Player(ipywidgets.IntSlider):  # type: ignore[misc]
    """Its panel adds the play buttons."""


def steps(
    label: str, values: Iterable[float], value: float, format: Callable[[float], str] = units.format_number
) -> ipywidgets.SelectionSlider:
    """A slider through the given values, such as the speeds in which NICs are sold."""
    slider = _Steps(description=label, options=[(format(each), each) for each in sorted(values)])
    slider._format = format
    _assign(label, slider, value)
    return slider


def count(label: str, low: int, high: int, value: int) -> ipywidgets.IntSlider:
    """A slider through the whole numbers from `low` to `high`."""
    value = _checks.count(label, value, low, high)
    return ipywidgets.IntSlider(description=label, min=low, max=high, value=value)


def player(label: str, last: int, value: int = 0) -> ipywidgets.IntSlider:
    """A slider from 0 to `last`, with buttons to play, pause and step."""
    return _Player(description=label, min=0, max=last, value=_checks.count(label, value, 0, last))


def menu(label: str, options: Iterable[str] | Mapping[str, Any], value: Any) -> ipywidgets.Dropdown:
    """A list to choose from.

    `options` is a list of names, or maps what is shown to what the model gets (anything but None).
    """
    shown = list(options.items()) if isinstance(options, Mapping) else list(options)
    dropdown = ipywidgets.Dropdown(description=label, options=shown)
    _assign(label, dropdown, value)
    return dropdown


def switch(label: str, value: bool = False) -> ipywidgets.Checkbox:
    """A box to tick."""
    return ipywidgets.Checkbox(description=label, value=_checks.flag(label, value), indent=False)


def _assign(name: str, control: ipywidgets.ValueWidget, value: Any) -> None:
    """Set a value, or refuse it in words. ipywidgets would quietly clip a slider's value."""
    if isinstance(control, _Steps):
        values = [each for _, each in control.options]
        _checks.number(name, value, values[0], values[-1])
        if value not in values:
            control.options = [(control._format(each), each) for each in sorted([*values, value])]
    elif isinstance(control, ipywidgets.IntSlider):
        value = _checks.count(name, value, control.min, control.max)
    elif isinstance(control, ipywidgets.FloatLogSlider):
        value = _checks.number(name, value, control.base**control.min, control.base**control.max)
    elif isinstance(control, ipywidgets.FloatSlider | ipywidgets.BoundedFloatText | ipywidgets.BoundedIntText):
        value = _checks.number(name, value, control.min, control.max)
    elif isinstance(control, ipywidgets.Checkbox):
        value = _checks.flag(name, value)
    elif isinstance(control, ipywidgets.Dropdown):
        values = [each[1] if isinstance(each, tuple) else each for each in control.options]
        if value not in values:
            by_name = {str(each): each for each in values}
            value = by_name[_checks.choice(name, value, by_name)]
    try:
        control.value = value
    except traitlets.TraitError as refusal:
        raise _checks.InputError(f"{name} cannot be {value!r}: {refusal}") from None
