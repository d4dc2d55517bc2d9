"""Argument checks. Each names the argument and what is allowed, and returns the value in its plain form."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np

_T = TypeVar("_T")

LONGEST_TITLE = 100
# Invisible, but a part of emoji and of several scripts.
_JOINERS = dict.fromkeys((0x200C, 0x200D))


class InputError(ValueError):
    """A request that cannot be met, as opposed to a bug. A panel shows `plain`, which names no Python argument."""

    def __init__(self, message: str, plain: str = "") -> None:
        super().__init__(message)
        self.plain = plain or message


def number(name: str, value: Any, low: float, high: float) -> float:
    if not within(value, low, high):
        raise refusal(name, f"a number from {_plain(low)} to {_plain(high)}", value)
    return float(value)


def count(name: str, value: Any, low: int, high: int) -> int:
    if not within(value, low, high) or value != int(value):
        raise refusal(name, f"a whole number from {low:,} to {high:,}", value)
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise refusal(name, "True or False", value)
    return bool(value)


def instance(name: str, value: Any, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise refusal(name, f"a {kind.__name__}", value)
    return value


def listed(name: str, value: Any, kind: type[_T]) -> tuple[_T, ...]:
    """One of a kind, or a list of them."""
    given = (value,) if isinstance(value, kind) else value
    if not isinstance(given, list | tuple) or not all(isinstance(each, kind) for each in given):
        raise refusal(name, f"a {kind.__name__} or a list of them", value)
    return tuple(given)


def one_of(name: str, value: Any, allowed: Sequence[int]) -> int:
    if not within(value, min(allowed), max(allowed)) or value not in allowed:
        raise refusal(name, f"{', '.join(map(str, allowed[:-1]))} or {allowed[-1]}", value)
    return int(value)


def title(name: str, value: Any) -> str:
    """A user's name for something: on one line, and with nothing that a terminal would obey."""
    plain = unicodedata.normalize("NFC", " ".join(value.split())) if isinstance(value, str) else ""
    if not 0 < len(plain) <= LONGEST_TITLE or not plain.translate(_JOINERS).isprintable():
        raise refusal(name, f"text of 1 to {LONGEST_TITLE} printable characters", value)
    return plain


def choice(name: str, value: Any, allowed: Iterable[str], likely_meant: Mapping[str, str] | None = None) -> str:
    """The allowed name that `value` spells, whatever its letter case and surrounding spaces."""
    names = {option.casefold(): option for option in allowed}
    typed = value.strip().casefold()[:100] if isinstance(value, str) else ""
    if typed in names:
        return names[typed]
    meant = (likely_meant or {}).get(re.sub(r"[ -]", "_", typed))
    nearest = [meant] if meant in names else difflib.get_close_matches(typed, names, n=1)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    if not isinstance(value, str) and any(option.isdigit() for option in names):
        hint = " Give the name in quotes."
    raise refusal(name, f"one of {', '.join(names.values())}", value, hint)


def settle(record: object, **values: object) -> None:
    """Store checked values on a frozen dataclass, from its `__post_init__`."""
    for name, value in values.items():
        object.__setattr__(record, name, value)


def within(value: Any, low: float, high: float) -> bool:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and bool(low <= value <= high)


def _plain(bound: float) -> str:
    return f"{bound:,.0f}" if 1 <= bound < 1e9 and bound == int(bound) else f"{bound:g}"


def refusal(name: str, allowed: str, value: Any, hint: str = "") -> InputError:
    too_long_to_print = isinstance(value, int) and value.bit_length() > 256
    shown = "a number that large" if too_long_to_print else reprlib.repr(value)
    return InputError(f"{name} must be {allowed}, not {shown}.{hint}")
