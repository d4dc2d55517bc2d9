"""What a learner has answered in each lesson, and what they should go back to."""

import importlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from aifabric_widgets import _files
from aifabric_widgets._progress import Answer
from aifabric_widgets.ui import Exercise, Prediction, Question, Quiz


@dataclass(frozen=True, kw_only=True)
class Lesson:
    file: str
    title: str
    predictions: tuple[Prediction, ...]
    exercises: tuple[Exercise, ...]
    questions: tuple[Question, ...]

    @property
    def ids(self) -> list[str]:
        asked: tuple[Question | Exercise, ...] = (*self.predictions, *self.exercises, *self.questions)
        return [each.id for each in asked]


@dataclass(frozen=True, kw_only=True)
class Record:
    lesson: Lesson
    predicted: int
    solved: int
    asked: int
    """The quiz questions that have an answer."""
    score: int
    missed: tuple[Question, ...]
    last_at: str

    @property
    def done(self) -> int:
        return self.predicted + self.solved + self.asked

    @property
    def finished(self) -> bool:
        """A lesson ends with its quiz. Some of its exercises need Python, and not everyone has that."""
        return self.asked == len(self.lesson.questions)

    @property
    def in_words(self) -> str:
        lesson = self.lesson
        if not self.last_at:
            return "Not started"
        counts = {"predictions": (self.predicted, lesson.predictions), "exercises": (self.solved, lesson.exercises)}
        parts = [f"{done} of {len(whole)} {name}" for name, (done, whole) in counts.items() if whole]
        left = "" if self.finished else f" so far, with {len(lesson.questions) - self.asked} to go"
        return ", ".join([*parts, f"quiz score {self.score} of {self.asked}{left}" if self.asked else "no quiz yet"])


@cache
def lessons() -> tuple[Lesson, ...]:
    found = []
    for path in sorted(_files.shipped("notebooks").glob("*.ipynb")):
        module = importlib.import_module(f"aifabric_widgets.exercises.{path.stem.lstrip('0123456789_')}")
        asked = [each for name, each in vars(module).items() if name in module.__all__]
        found.append(
            Lesson(
                file=path.name,
                title=json.loads(path.read_bytes())["cells"][0]["source"][0].strip("# \n"),
                predictions=tuple(each for each in asked if isinstance(each, Prediction)),
                exercises=tuple(each for each in asked if isinstance(each, Exercise)),
                questions=tuple(question for each in asked if isinstance(each, Quiz) for question in each.questions),
            )
        )
    return tuple(found)


def records(answers: Sequence[Answer]) -> list[Record]:
    tried, solved = {each.id for each in answers}, {each.id for each in answers if each.right}
    found = []
    for lesson in lessons():
        first_tries, ids = [each._first_try(answers) for each in lesson.questions], lesson.ids
        found.append(
            Record(
                lesson=lesson,
                predicted=sum(each.id in tried for each in lesson.predictions),
                solved=sum(each.id in solved for each in lesson.exercises),
                asked=len(first_tries) - first_tries.count(None),
                score=first_tries.count(True),
                missed=tuple(each for each, right in zip(lesson.questions, first_tries, strict=True) if right is False),
                last_at=max((each.at for each in answers if each.id in ids), default=""),
            )
        )
    return found


def to_go_on_with(records: Sequence[Record]) -> Lesson | None:
    """The lesson that was last worked on, or if that is finished the next that is not."""
    latest = max(range(len(records)), key=lambda place: records[place].last_at)
    return next((each.lesson for each in [*records[latest:], *records[:latest]] if not each.finished), None)
