import json
import os
from pathlib import Path

import pytest
from nbformat.sign import NotebookNotary

from aifabric_widgets import cli
from aifabric_widgets._folder import copying, lab
from tools import lessons

FIRST, SECOND = "00_start_here.ipynb", "02_traffic_patterns.ipynb"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def edit(path, change):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    change(notebook)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def test_init_copies_every_shipped_file(capsys):
    assert cli.main(["init", "new/my lessons"]) == 0
    for original in copying.shipped_files():
        assert Path("new/my lessons", original.name).read_bytes() == original.read_bytes()
    assert "Kept" not in capsys.readouterr().out


def test_init_keeps_a_learners_files_and_names_those_that_differ(capsys):
    mine = Path("mine")
    cli.main(["init", "mine"])
    edit(mine / FIRST, lambda notebook: notebook["cells"][0].update(source="my notes"))
    edit(mine / SECOND, lambda notebook: notebook["cells"][1].update(execution_count=99))
    (mine / "glossary.md").unlink()
    before = {path: path.read_bytes() for path in mine.iterdir()}
    capsys.readouterr()

    assert cli.main(["init", "mine"]) == 0
    assert {path: path.read_bytes() for path in before} == before and (mine / "glossary.md").exists()
    said = capsys.readouterr().out
    assert f"{FIRST}, which differs from the shipped one (in its text or code)" in said
    assert f"{SECOND}, which differs from the shipped one (only in outputs or settings)" in said
    assert "glossary" not in said


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00", b"[]", b'{"cells": [1]}', b"[" * 100_000])
def test_init_keeps_a_damaged_notebook(content, capsys):
    Path(FIRST).write_bytes(content)
    assert cli.main(["init", "."]) == 0
    assert Path(FIRST).read_bytes() == content and "cannot be read as a notebook" in capsys.readouterr().out


def test_init_does_not_write_through_a_dangling_link(capsys):
    Path(FIRST).symlink_to("elsewhere")
    assert cli.main(["init", "."]) == 0
    assert not Path("elsewhere").exists() and "not a file" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [[], ["launch"], ["init", "a", "b"], ["init", "file"], ["lab", "file/below"]])
def test_a_mistake_gets_one_line_and_status_2(arguments, capsys):
    Path("file").touch()
    assert cli.main(arguments) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "folder", "options"),
    [
        ([], "aifabric-lessons", []),
        (["--port", "9999"], "aifabric-lessons", ["--port", "9999"]),
        (["mine", "--no-browser"], "mine", ["--no-browser"]),
    ],
)
def test_lab_copies_the_lessons_then_hands_over_to_jupyterlab(arguments, folder, options, monkeypatch):
    started = []
    monkeypatch.setattr(os, "execve", lambda program, command, environment: started.append(command))
    monkeypatch.setattr(lab.subprocess, "call", lambda command, env: started.append(command))
    cli.main(["lab", *arguments])
    ours = [f"--LabApp.default_url=/lab/tree/{FIRST}", f"--ServerApp.root_dir={Path(folder).resolve()}"]
    assert started[0][1:] == ["-m", "jupyterlab", *options, *ours]
    assert Path(folder, FIRST).exists()


def test_init_signs_our_own_unchanged_lessons_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    (folder := tmp_path / "mine").mkdir()
    first, second, *_ = lessons.paths()
    changed = first.read_text(encoding="utf-8").replace("Eight GPUs", "Nine GPUs")
    for name in (first.name, "strangers.ipynb"):
        (folder / name).write_text(changed, encoding="utf-8")
    assert cli.main(["init", str(folder)]) == 0
    trusted = {path.name for path in folder.glob("*.ipynb") if NotebookNotary().check_signature(lessons.read(path))}
    assert second.name in trusted and trusted == {path.name for path in lessons.notebooks()} - {first.name}


def test_init_goes_on_if_it_cannot_sign(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "file" / "jupyter"))
    assert cli.main(["init", str(tmp_path / "mine")]) == 0 and "could not be marked" in capsys.readouterr().out
