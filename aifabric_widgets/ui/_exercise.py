"""Exercises that check an answer, name the likely slip, and offer a hint and a worked solution."""

import html
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from aifabric_widgets import _checks, units
from aifabric_widgets.ui import _cards

Judge = Callable[[Any], str | None]
"""Says what is wrong with an answer, or returns None for a right one."""

_COMMON_SLIPS = {
    8: "That is off by a factor of 8. Links are sold in bits a second, and messages are counted in bytes.",
    2: "That is off by a factor of 2. Is a rate the sum of both directions, or is something sent twice?",
    1000: "That is off by a factor of 1,000. Check the unit that the question asks for.",
}


class _UnansweredError(Exception):
    pass


@dataclass(frozen=True, repr=False)
class Feedback:
    right: bool | None
    """None until there is an answer."""
    message: str
    _exercise: "Exercise"

    def __bool__(self) -> bool:
        return self.right is True

    def __repr__(self) -> str:
        return f"{self._verdict} {self.message}"

    @property
    def _verdict(self) -> str:
        return {None: "Not answered yet.", True: "✓ Right.", False: "✗ Not yet."}[self.right]

    def _repr_html_(self) -> str:
        exercise = self._exercise
        hint = "" if self.right else _cards.folded("Hint", _cards.paragraph(exercise.hint))
        code = f'<pre style="margin:0.4em 0">{html.escape(exercise.solution)}</pre>'
        solution = _cards.folded("Worked solution", _cards.paragraph(exercise.explanation) + code)
        color = {None: "ghost", True: "compute", False: "bottleneck"}[self.right]
        return _cards.card(self._verdict, _cards.paragraph(self.message) + hint + solution, color)


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A task whose answer can be checked.

    `solution` is Python that leaves the right answer in `answer`.
    """

    judge: Judge
    hint: str
    explanation: str
    solution: str

    def __post_init__(self) -> None:
        if not callable(self.judge):
            raise _checks.InputError("judge must be a function, such as near(400).")

    def check(self, answer: Any) -> Feedback:
        """No answer makes it raise, so an unfinished exercise does not stop Run All."""
        try:
            complaint = self.judge(_given(answer))
        except _UnansweredError:
            return Feedback(None, "Replace the three dots, and run the cell again with Shift+Enter.", self)
        except Exception as error:
            return Feedback(False, f"Your answer raised {type(error).__name__}: {error}", self)
        if not isinstance(complaint, str | None):
            raise TypeError(f"A judge must return None for a right answer or else a complaint, not {complaint!r}.")
        return Feedback(complaint is None, complaint or "Compare your way with the worked solution.", self)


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
                _given(answer(*inspect.signature(reference).bind(**case).args))
            )
            if complaint:
                return f"With {', '.join(f'{name}={value}' for name, value in case.items())}: {complaint}"
        return None

    return judge


def _given(answer: Any) -> Any:
    if answer is None or answer is ...:
        raise _UnansweredError
    return answer
