"""Judges of answers, which name the likely slip."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

from aifabric_widgets import units

Judge = Callable[[Any], str | None]
"""Says what is wrong with an answer, or returns None for a right one."""

_COMMON_SLIPS = {
    8: "That is off by a factor of 8. Links are sold in bits a second, and messages are counted in bytes.",
    2: "That is off by a factor of 2. Is a rate the sum of both directions, or is something sent twice?",
    1000: "That is off by a factor of 1,000. Check the unit that the question asks for.",
}


class UnansweredError(Exception):
    pass


def near(expected: float, *, slips: Mapping[float, str] | None = None, tolerance: float = 0.03) -> Judge:
    """Judges a number. `slips` maps likely wrong answers to what went wrong."""

    def judge(answer: Any) -> str | None:
        if not isinstance(answer, Real) or isinstance(answer, bool) or not math.isfinite(answer):
            return "The answer is one number, without quotes, commas or a unit."
        value = float(answer)
        if math.isclose(value, expected, rel_tol=tolerance):
            return None
        common = [(expected * f**power, why) for f, why in _COMMON_SLIPS.items() for power in (1, -1)]
        for wrong, why in [*(slips or {}).items(), *common]:
            if math.isclose(value, wrong, rel_tol=tolerance):
                return why
        return f"{units.format_number(value)} is too {'high' if value > expected else 'low'}."

    return judge


def matches(
    reference: Callable[..., float],
    cases: Sequence[Mapping[str, Any]],
    *,
    slips: Mapping[Callable[..., float], str] | None = None,
    tolerance: float = 0.01,
) -> Judge:
    """Judges a function by calling it on each case. `slips` maps likely wrong functions to what went wrong."""

    def judge(answer: Any) -> str | None:
        if not callable(answer):
            return "Give the function itself, without calling it."
        for case in cases:
            likely = {wrong(**case): why for wrong, why in (slips or {}).items()}
            # By position, so that a learner may rename the arguments.
            complaint = near(reference(**case), slips=likely, tolerance=tolerance)(
                given(answer(*inspect.signature(reference).bind(**case).args))
            )
            if complaint:
                return f"With {', '.join(f'{name}={value}' for name, value in case.items())}: {complaint}"
        return None

    return judge


def given(answer: Any) -> Any:
    if answer is None or answer is ...:
        raise UnansweredError
    return answer
