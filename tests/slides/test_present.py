"""What `aifabric present` opens or refuses, short of starting a server."""

import json
import os
from pathlib import Path

import nbformat
import pytest

from aifabric_widgets import cli
from aifabric_widgets._slides import serving, talk
from tools import lessons

TRAFFIC = "02_traffic_patterns.ipynb"
GOOD = (lessons.ROOT / "notebooks" / TRAFFIC).read_bytes()


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = []
    monkeypatch.setattr(serving, "_serve", lambda path, options: calls.append((path, path.read_bytes(), options)) or 0)
    return calls


def refusal(capsys, *arguments):
    assert cli.main(["present", *arguments]) == 2
    said = capsys.readouterr()
    assert said.out == "" and said.err.count("\n") == 1
    return said.err


@pytest.mark.parametrize("name", ["2", "02", "traffic", "Traffic patterns", "traffic-patterns", TRAFFIC[:-6], TRAFFIC])
def test_a_lesson_by_number_or_name_is_served_from_a_copy_that_is_then_removed(name, served):
    assert cli.main(["present", name, "--port", "9000"]) == 0
    ((path, content, options),) = served
    assert (path.name, content, options) == (TRAFFIC, GOOD, ["--port", "9000"])
    assert not path.parent.exists() and os.listdir() == []  # noqa: PTH208


def test_the_instructors_file_wins_over_a_lesson_of_its_name(served):
    Path(TRAFFIC).write_bytes(GOOD)
    Path("02").write_text("notes on lesson 2")
    assert cli.main(["present", TRAFFIC]) == 0 and served[0][0] == Path(TRAFFIC).resolve()
    assert cli.main(["present", "02"]) == 0 and served[1][0].parent != Path.cwd()


@pytest.mark.parametrize("name", ["99", "nothing", "", " ", ".", "²", "traffic.ipynb", f"gone/{TRAFFIC}", "x" * 5000])
def test_an_unknown_lesson_gets_the_list(name, capsys):
    said = refusal(capsys, name)
    assert all(path.stem in said for path in lessons.paths()) and "talk" in said


def test_a_name_that_fits_two_lessons_is_not_guessed(capsys):
    assert "04_rdma_vs_tcp or 07_rail_topologies" in refusal(capsys, "r")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ipynb", b"", "not JSON"),
        ("a.ipynb", GOOD[:500], "line"),
        ("a.ipynb", b"\xef\xbb\xbf" + GOOD, "byte order mark"),
        ("a.ipynb", GOOD.decode().encode("utf-16"), "not UTF-8"),
        ("a.ipynb", b"[]", "not a notebook"),
        ("a.ipynb", b'{"cells": [1], "nbformat": 4, "nbformat_minor": 5, "metadata": {}}', "not a notebook"),
        ("a.txt", GOOD, ".ipynb"),
        (".a.ipynb", GOOD, "dot"),
    ],
    ids=range(8),
)
def test_a_file_that_jupyter_would_not_open_is_refused_with_the_cause(name, content, cause, capsys):
    Path(name).write_bytes(content)
    assert cause in refusal(capsys, name)


@pytest.mark.parametrize("option", [["--notebook-dir", "."], ["--ServerApp.root_dir=."], ["--LabApp.default_url=/"]])
def test_an_option_that_would_lose_the_deck_is_refused(option, capsys):
    assert option[0].partition("=")[0] in refusal(capsys, "02", *option)


def test_the_talk_is_90_minutes_of_the_five_core_lessons_own_cells(served):
    assert cli.main(["present", "talk"]) == 0
    notebook = nbformat.reads(served[0][1].decode(), as_version=4)
    nbformat.validate(json.loads(served[0][1]))
    parts = talk.parts()
    assert sum(part["minutes"] for part in parts) == 90
    assert {part["lesson"][:2] for part in parts if "lesson" in part} == {"02", "04", "05", "07", "08"}
    assert sum(cell.source.startswith("panels.") for cell in notebook.cells) == 6

    originals = {cell.source for path in lessons.paths() for cell in lessons.read(path).cells}
    assert [cell.source for cell in notebook.cells if cell.source not in originals] == [part["text"] for part in parts]
