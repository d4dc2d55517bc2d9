import sys

import bokeh

from aifabric_widgets.course import check_setup
from tools import lessons


def test_a_missing_or_wrong_package_gets_the_command_that_mends_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.setattr(bokeh, "__version__", "2.4.3")
    check_setup()
    said = capsys.readouterr().out
    assert "anywidget and bokeh" in said and '%pip install --upgrade "anywidget>=' in said


def test_the_first_cell_helps_when_the_course_is_not_installed(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "aifabric_widgets", None)
    exec(next(cell.source for cell in lessons.read(lessons.paths()[0]).cells if cell.cell_type == "code"), {})
    assert "pip install" in capsys.readouterr().out
