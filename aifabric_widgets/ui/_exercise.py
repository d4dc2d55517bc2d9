"""Exercises that check an answer, name the likely slip, and offer a hint and a worked solution."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aifabric_widgets import _checks, _progress, _quantities
from aifabric_widgets._progress import Answer
from aifabric_widgets.ui import _cards, _host, _judges, _still
from aifabric_widgets.ui._cards import Action, Card

_LONGEST_TEXT = 500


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
        help = self._exercise._help(with_hint=not self.right)
        return _cards.card(self._verdict, _cards.paragraph(self.message) + help, self._color)

    @property
    def _color(self) -> str:
        return {None: "ghost", True: "compute", False: "bottleneck"}[self.right]


@dataclass(frozen=True, kw_only=True, repr=False)
class Exercise(Card):
    """A task whose answer can be checked: in a box, if a cell shows the exercise, or from Python with `check`.

    `solution` is Python that leaves the right answer in `answer`. The judge gets what is typed as a number in `unit`,
    or as text if `unit` is None. With several `boxes`, it gets a tuple. Answers are kept under its `id`.
    """

    judge: _judges.Judge
    hint: str
    explanation: str
    solution: str
    id: str = ""
    unit: str | None = ""
    boxes: Sequence[str] = ("Your answer",)

    _invitation = "to answer this in a box, and have it checked."

    def __post_init__(self) -> None:
        if not callable(self.judge):
            raise _checks.InputError("judge must be a function, such as near(400).")
        id = _checks.title("id", self.id or _still.key(self.hint + self.solution))
        _checks.settle(self, id=id, boxes=_checks.listed("boxes", self.boxes, str))

    def check(self, answer: Any) -> Feedback:
        """No answer makes it raise, so an unfinished exercise does not stop Run All."""
        feedback = self._judged(answer)
        if feedback.right is None or not _host.has_a_learner():
            return feedback
        book = _cards.book()
        # Run All checks the same answer again, which is no new try.
        if [each.right for each in book.answers() if each.id == self.id][-1:] != [feedback.right]:
            book.keep(_progress.answer(self.id, (), feedback.right))
        return Feedback(feedback.right, " ".join([feedback.message, *book.troubles]), self)

    def __repr__(self) -> str:
        return "\n".join(f"{label}: … {self.unit or ''}".strip() for label in self.boxes)

    def _judged(self, answer: Any) -> Feedback:
        try:
            complaint = self.judge(_judges.given(answer))
        except _judges.UnansweredError:
            return Feedback(None, "Replace the three dots, and run the cell again with Shift+Enter.", self)
        except Exception as error:
            return Feedback(False, f"Your answer raised {type(error).__name__}: {error}", self)
        if not isinstance(complaint, str | None):
            raise TypeError(f"A judge must return None for a right answer or else a complaint, not {complaint!r}.")
        return Feedback(complaint is None, complaint or "Compare your way with the worked solution.", self)

    def _read(self, typed: Sequence[str]) -> Any:
        if len(typed) != len(self.boxes) or not all(text.strip() for text in typed):
            raise _checks.InputError(f"Type your answer in {'each' if len(self.boxes) > 1 else 'the'} box first.")
        values = [self._value(text) for text in typed]
        return tuple(values) if len(values) > 1 else values[0]

    def _value(self, text: str) -> str | float:
        if self.unit is None:
            if len(text) > _LONGEST_TEXT:
                raise _checks.InputError(f"An answer has at most {_LONGEST_TEXT} characters.")
            return text.strip().strip("\"'“”‘’")  # noqa: RUF001
        number = _quantities.converted(*_quantities.split(text), into=self.unit)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _act(self, action: Action) -> str:
        typed = [str(text) for text in action.get("typed", ())]
        try:
            feedback = self._judged(self._read(typed))
        except _checks.InputError as unreadable:
            return unreadable.plain
        _cards.book().keep(_progress.answer(self.id, typed, bool(feedback)))
        return ""

    def _repr_html_(self) -> str:
        return _cards.card("Not answered yet.", self._help(with_hint=True), "ghost")

    def _live_html(self, answers: Sequence[Answer], remark: str) -> str:
        typed = next((each.given for each in reversed(answers) if each.id == self.id and each.given), ())
        feedback = Feedback(None, remark, self)
        if typed and not remark:
            try:
                feedback = self._judged(self._read(typed))
            except _checks.InputError:
                typed = ()
        boxes = "".join(
            f'<label>{html.escape(label)} <input name="box{number}" value="{html.escape(text)}" autocomplete="off" '
            f'spellcheck="false"> {html.escape(self.unit or "")}</label>'
            for number, (label, text) in enumerate(zip(self.boxes, typed or [""] * len(self.boxes), strict=True))
        )
        form = f'<form data-act="check">{boxes}<button data-act="submit">Check</button></form>'
        said = _cards.paragraph(feedback.message, "" if feedback.right is None else feedback._verdict)
        body = f'{form}<div class="aif-said" role="status">{said}</div>{self._help(with_hint=not feedback.right)}'
        return _cards.card("", body, feedback._color)

    def _help(self, with_hint: bool) -> str:
        hint = _cards.folded("Hint", _cards.paragraph(self.hint)) if with_hint else ""
        code = f'<pre style="margin:0.4em 0">{html.escape(self.solution)}</pre>'
        return hint + _cards.folded("Worked solution", _cards.paragraph(self.explanation) + code)
