"""A panel's controls, with whole labels and values in their units. In a notebook each is a plain ipywidget."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from aifabric_widgets import _checks, units
from aifabric_widgets.ui import _control
from aifabric_widgets.ui._control import AnyControl, Control

__all__ = ["count", "menu", "player", "steps", "switch"]


def steps(
    label: str,
    values: Iterable[float],
    value: float,
    format: Callable[[float], str] = units.format_number,
    *,
    any_value: bool = False,
) -> AnyControl:
    """A slider through the given values, such as the speeds in which NICs are sold.

    A learner can also type a value between its ends. With `any_value`, as for a price, they can go beyond them.
    """
    options = [(format(each), each) for each in sorted(values)]
    if not options:
        raise _checks.refusal("values", "a list of numbers", options)
    return _holding(value, Control("steps", label, options[0][1], options, _format=format, _any_value=any_value))


def count(label: str, low: int, high: int, value: int) -> AnyControl:
    """A slider through the whole numbers from `low` to `high`."""
    return _holding(value, Control("count", label, low, min=low, max=high))


def player(label: str, last: int, value: int = 0) -> AnyControl:
    """A slider from 0 to `last`, with buttons to play, pause and step."""
    return _holding(value, Control("player", label, 0, max=last))


def menu(label: str, options: Iterable[str] | Mapping[str, Any], value: Any) -> AnyControl:
    """A list to choose from.

    `options` is a list of names, or maps what is shown to what the model gets (anything but None).
    """
    listed: list[Any] = list(options.items() if isinstance(options, Mapping) else options)
    return _holding(value, Control("menu", label, None, listed))


def switch(label: str, value: bool = False) -> AnyControl:
    """A box to tick."""
    return _holding(value, Control("switch", label, False))


def _holding(value: Any, control: Control) -> AnyControl:
    _control.assign(control.description, control, value)
    return _control.shown(control)
