"""What is kept of a learner's answers, and what is made of them."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from aifabric_widgets import _progress, cli, course
from aifabric_widgets._progress import Book
from aifabric_widgets.course import _record
from aifabric_widgets.exercises import lossless_ethernet, start_here
from aifabric_widgets.ui import _cards
from tools import lessons

KEPT = Path(__file__).with_name("progress_format_1.jsonl")
IDS = Path(__file__).with_name("kept_ids.txt")


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _cards.book.cache_clear()
    yield tmp_path / _progress.FILE_NAME
    _cards.book.cache_clear()


def ids(folder):
    return [each.id for each in Book(folder).answers()]


def choose(card, question, right):
    option = next(each for each in question.options if each.right == right)
    return card._answered({"act": question._act_for(option)})


def test_the_kept_file_of_format_1_still_means_what_it_says(file, capsys):
    file.write_bytes(KEPT.read_bytes())
    assert cli.main(["progress", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    lesson = report["lessons"][5]
    assert (report["next"], report["warnings"]) == ("05_lossless_ethernet.ipynb", [])
    assert (lesson["predictions"]["answered"], lesson["exercises"]["solved"], lesson["quiz"]["score"]) == (1, 1, 1)
    assert [each["id"] for each in lesson["revise"]] == ["05.quiz.snmp"]
    assert 'value="0,08 ms"' in lossless_ethernet.fill_the_buffer._answered({})


def test_no_id_is_used_twice_or_ever_dropped():
    present = [id for lesson in _record.lessons() for id in lesson.ids]
    assert len(set(present)) == len(present) and all(re.match(r"(\d\d|exam)\.", id) for id in present)
    assert set(IDS.read_text().split()) <= set(present)


def test_every_quiz_question_links_to_a_heading_that_exists():
    for question in (each for lesson in _record.lessons() for each in lesson.questions):
        name, _, anchor = question.revise.partition("#")
        text = "\n".join(cell.source for cell in lessons.read(lessons.ROOT / "notebooks" / name).cells)
        assert anchor in [each.replace(" ", "-") for each in re.findall(r"^#+ (.*)", text, re.M)], question.id


def test_a_quiz_counts_first_answers_and_links_to_what_was_missed():
    quiz = start_here.quiz
    first, second, third = quiz.questions
    for question, right in [(first, False), (first, True), (second, True), (second, False), (third, True)]:
        shown = choose(quiz, question, right)
    assert "Score: 2 of 3" in shown and shown.count("<a ") == 1 and first.revise in shown
    assert "Go on with" in course.progress()._answered({}) and "01_keeping" in course.progress()._answered({})
    assert "Score" not in quiz._repr_html_() and "aria-pressed" not in quiz._repr_html_()


@pytest.mark.parametrize(
    "exercise", [each for lesson in _record.lessons() for each in lesson.exercises], ids=lambda each: each.id
)
def test_every_worked_answer_is_right_when_typed_with_its_unit(exercise):
    exec(exercise.solution, names := {})
    answer = names["answer"]
    if not callable(answer):
        parts = answer if isinstance(answer, tuple) else [answer]
        typed = [f"{each}" if exercise.unit is None else f"{each:,.6g} {exercise.unit}" for each in parts]
        assert "✓ Right." in exercise._answered({"act": "check", "typed": typed})


def test_what_is_typed_stays_text_and_what_cannot_be_read_is_no_try(file):
    assert "<img" not in start_here.copy_a_model._answered({"act": "check", "typed": ['"><img src=x>']})
    assert not file.exists()
    design = next(each for each in _record.lessons()[10].exercises if each.unit is None)
    assert "<img" not in design._answered({"act": "check", "typed": ['a"><img src=x>']}) and file.exists()


def test_a_script_that_checks_an_answer_keeps_nothing(file):
    assert start_here.copy_a_model.check(8.1) and not file.exists()


ANSWER_MANY = """
import pathlib, sys
from aifabric_widgets import _progress

book = _progress.Book(pathlib.Path.cwd())
print("ready", flush=True)
sys.stdin.read()
for number in range(150):
    book.keep(_progress.answer(f"{sys.argv[1]}{number}", ["x"], True))
"""


def test_lessons_that_are_open_at_once_lose_nothing_even_while_a_damaged_file_is_set_aside(file):
    file.write_text("not answers")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", ANSWER_MANY, name], **pipes) for name in "abc"]
    assert [each.stdout.readline().strip() for each in writers] == [b"ready"] * 3
    for each in writers:
        each.stdin.close()
    assert [each.wait() for each in writers] == [0] * 3
    assert len(set(ids(file.parent))) == 450


@pytest.mark.parametrize(
    "damage",
    [b"\x00\xff rubbish", b'{"format": 1, "id": "cut sho', b"[]", b'{"format": 1}', b"[" * 9999],
    ids=lambda each: each[:12].hex(),
)
def test_a_damaged_file_is_set_aside_whole_and_its_sound_lines_still_count(file, damage):
    content = KEPT.read_bytes() + damage
    file.write_bytes(content)
    assert "is damaged" in start_here.quiz._answered({}) and file.read_bytes() == content
    assert "was set aside" in choose(start_here.quiz, start_here.quiz.questions[0], True)
    assert [each.read_bytes() for each in file.parent.glob("*set-aside*")] == [content]
    assert len(ids(file.parent)) == len(KEPT.read_text().splitlines()) + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same_and_can_be_added_to(file, encoding):
    file.write_bytes(KEPT.read_text().replace("\n", "\r\n").strip().encode(encoding))
    book = Book(file.parent)
    assert book.answers() == sorted(_progress.parsed(KEPT.read_bytes()).answers) and book.troubles == []
    book.keep(_progress.answer("new", [], True))
    assert len(ids(file.parent)) == len(KEPT.read_text().splitlines()) + 1


def test_lines_from_a_newer_release_are_left_alone(file):
    file.write_text(newer := '{"format": 2, "anything": 1}\n')
    assert "newer release" in choose(start_here.quiz, start_here.quiz.questions[0], True)
    assert file.read_text().startswith(newer) and list(file.parent.iterdir()) == [file]


def test_a_read_only_folder_says_so_before_any_answer(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    shown = course.start()._answered({})
    assert "Nothing is being kept" in shown and "answers are kept" not in shown


def test_an_answer_that_cannot_be_written_says_so_still_counts_and_is_written_later(file):
    file.mkdir()
    shown = choose(start_here.quiz, start_here.quiz.questions[0], True)
    assert "Nothing is being kept" in shown and "Score: 1 of 3" in shown
    file.rmdir()
    assert "Nothing is being kept" not in choose(start_here.quiz, start_here.quiz.questions[1], True)
    assert len(ids(file.parent)) == 2


def test_a_file_that_is_brought_back_is_merged_however_often(file):
    def bring(content):
        return course.progress()._answered({"act": "bring", "base64": base64.b64encode(content).decode()})

    choose(start_here.quiz, start_here.quiz.questions[0], True)
    assert "brought back: 6." in bring(KEPT.read_bytes()) and "brought back: 0." in bring(KEPT.read_bytes())
    assert "holds no answers" in bring(b"%PDF")
    (file.parent / "aifabric-progress (1).jsonl").write_bytes(KEPT.read_bytes())
    assert len(ids(file.parent)) == 7


def test_the_command_reads_the_usual_folder_and_writes_nothing(file, capsys):
    assert cli.main(["progress"]) == 0 and "Go on with 00_start_here.ipynb" in capsys.readouterr().out
    assert list(file.parent.iterdir()) == []
    (folder := file.parent / "aifabric-lessons").mkdir()
    (folder / file.name).write_bytes(KEPT.read_bytes())
    assert cli.main(["progress"]) == 0 and "#At-work-tomorrow" in capsys.readouterr().out
    assert cli.main(["progress", "nowhere"]) == 2 and "not a folder" in capsys.readouterr().err
