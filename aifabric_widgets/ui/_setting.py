"""Giving a control a value."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import traitlets

from aifabric_widgets import _checks, _data


class Steps(ipywidgets.SelectionSlider):  # type: ignore[misc]
    _format: Callable[[float], str]


class Player(ipywidgets.IntSlider):  # type: ignore[misc]
    """Its panel adds the play buttons."""


def assign(name: str, control: ipywidgets.ValueWidget, value: Any) -> None:
    """Set a value, or refuse it in words. ipywidgets would quietly clip a slider's value."""
    if isinstance(control, Steps):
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
        if isinstance(value, _data.Record) and value not in values:
            pairs = [each if isinstance(each, tuple) else (each, each) for each in control.options]
            control.options = [*pairs, (f"{value} (yours)", value)]
        elif value not in values:
            by_name = {str(each): each for each in values}
            value = by_name[_checks.choice(name, value, by_name)]
    try:
        control.value = value
    except traitlets.TraitError as refusal:
        raise _checks.InputError(f"{name} cannot be {value!r}: {refusal}") from None
