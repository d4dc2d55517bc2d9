"""What a learner types in place of a slider's value. The slider's own labels say which units it has."""

import contextlib
import math
import statistics
from typing import NamedTuple

from aifabric_widgets import _checks, _quantities
from aifabric_widgets.ui import _control
from aifabric_widgets.ui._control import AnyControl


class Step(NamedTuple):
    label: str
    value: float


def step(control: AnyControl, text: str) -> Step:
    """The value that the text means, and a label that shows it without rounding."""
    known = [Step(*pair) for pair in _control.pairs(control)]
    for each in known:
        if each.label.casefold().split() == text.casefold().split():
            return each
    one_of_each = _worth_of_units(known)
    if not one_of_each:
        raise _checks.InputError(f"This takes only its own steps: {'; '.join(each.label for each in known)}.")
    number, unit = _meant(text, control, known, one_of_each)
    value = float(f"{number * one_of_each[unit]:.12g}")
    if same := [each for each in known if math.isclose(each.value, value, rel_tol=1e-9)]:
        return same[0]
    if _counts_things(control, known, unit):
        every = math.gcd(*(int(each.value) for each in known))
        if value % every:
            raise _checks.InputError(f"This takes {f'multiples of {every:,}' if every > 1 else 'whole numbers'}.")
    value = int(value) if value.is_integer() else value
    label = control._format(value)
    shown, shown_unit = _quantities.split(label)
    if not math.isclose(_quantities.converted(shown, shown_unit, unit or shown_unit), number, rel_tol=1e-9):
        label = f"{'$' * label.startswith('$')}{number:,.10g} {unit.replace('us', 'µs')}".strip()
    return Step(label, value)


def _worth_of_units(known: list[Step]) -> dict[str, float]:
    """For each unit in the labels, the value of one of it. There is none if the labels are no scale, as "1 in 10"."""
    worths: dict[str, list[float]] = {}
    for label, value in known:
        with contextlib.suppress(_checks.InputError):
            number, unit = _quantities.split(label)
            if number and value:
                worths.setdefault(unit, []).append(float(f"{value / number:.9g}"))
    if any(max(each) > 1.01 * min(each) for each in worths.values()):
        return {}
    return {unit: statistics.mode(each) for unit, each in worths.items()}


def _meant(text: str, control: AnyControl, known: list[Step], one_of_each: dict[str, float]) -> tuple[float, str]:
    """A bare number is in the unit on show, or else in another of the slider's units that puts it within reach."""
    number, typed_unit = _quantities.split(text)
    on_show = next(each.label for each in known if each.value == control.value)
    low, high = _control.reach(control)
    for unit in sorted(one_of_each, key=lambda unit: (unit != typed_unit, not on_show.endswith(f" {unit}"))):
        converted = _quantities.converted(number, typed_unit, unit)
        if low <= converted * one_of_each[unit] * (1 + 1e-12) and converted * one_of_each[unit] * (1 - 1e-12) <= high:
            return converted, unit
    if not typed_unit and low <= number <= high:
        unit = min(one_of_each, key=lambda each: abs(math.log(number / one_of_each[each] / 30)) if number else 0)
        return number / one_of_each[unit], unit
    if getattr(control, "_any_value", False):
        raise _checks.InputError("This takes a number above zero, and below a trillion.")
    raise _checks.InputError(f"This goes from {known[0].label} to {known[-1].label}.")


def _counts_things(control: AnyControl, known: list[Step], unit: str) -> bool:
    """There is no half a GPU, and where GPUs come in eights there is no odd one either."""
    if getattr(control, "_any_value", False) or _quantities.kind(unit) != "number" or unit in ("×", ":1"):
        return False
    return all(isinstance(each.value, int) for each in known)
