"""Predictions and quizzes. Every option says why it is right or wrong."""

import html
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from aifabric_widgets import _checks
from aifabric_widgets.ui import _cards


@dataclass(frozen=True)
class Option:
    """One answer to choose, and why it is right or wrong."""

    text: str
    why: str
    right: bool = False


@dataclass(frozen=True, repr=False)
class Question:
    """Opening an option shows whether it is right."""

    text: str
    options: Sequence[Option]

    def __post_init__(self) -> None:
        if len(self.options) < 2 or sum(option.right for option in self.options) != 1:
            raise _checks.InputError("options must be two or more, with exactly one marked right=True.")

    def __repr__(self) -> str:
        return "\n".join([self.text, *(f"  - {option.text}" for option in self.options)])

    def _repr_html_(self) -> str:
        return _cards.card("Check yourself", self._body(""), "second")

    def _body(self, number: str) -> str:
        options = "".join(
            _cards.folded(option.text, _cards.paragraph(option.why, "✓ Right." if option.right else "✗ No."))
            for option in self.options
        )
        return f'<div style="margin:0.6em 0">{_cards.paragraph(self.text, number)}{options}</div>'


class Prediction(Question):
    """The learner picks an option first, and opens the answer after trying the panel."""

    def _repr_html_(self) -> str:
        radio = f'<input type="radio" name="aif-{zlib.crc32(self.text.encode()):x}" {_cards.OWN_KEYS}>'
        choices = "".join(f"<div><label>{radio} {html.escape(option.text)}</label></div>" for option in self.options)
        answers = "".join(
            _cards.paragraph(option.why, f"{'✓' if option.right else '✗'} {option.text}.") for option in self.options
        )
        reveal = _cards.folded("Pick one, try it in the panel, then open the answer", answers)
        return _cards.card("Predict", _cards.paragraph(self.text) + choices + reveal, "first")


@dataclass(frozen=True, repr=False)
class Quiz:
    """Several questions, one below another."""

    questions: Sequence[Question]

    def __repr__(self) -> str:
        return "\n".join(f"{number}. {question!r}" for number, question in enumerate(self.questions, 1))

    def _repr_html_(self) -> str:
        body = "".join(question._body(f"{number}.") for number, question in enumerate(self.questions, 1))
        return _cards.card("Click the answer that you think is right", body, "second")
