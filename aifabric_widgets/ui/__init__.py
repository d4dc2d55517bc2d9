"""The kit that every panel and lesson is built from. docs/writing.md shows how to use it.

Its core needs only numpy. Where the notebook's libraries are installed, `_notebook/` shows that core as widgets.
"""

from typing import TYPE_CHECKING, Any

from aifabric_widgets.ui import _host, controls, shapes
from aifabric_widgets.ui._axis import Axis
from aifabric_widgets.ui._call import call
from aifabric_widgets.ui._canvas import Chart, Diagram
from aifabric_widgets.ui._exercise import Exercise
from aifabric_widgets.ui._figure import Figure
from aifabric_widgets.ui._judges import matches, near
from aifabric_widgets.ui._questions import Option, Prediction, Question, Quiz
from aifabric_widgets.ui._readout import Readout, Stat

__all__ = [
    "Axis",
    "Chart",
    "Diagram",
    "Exercise",
    "Figure",
    "Option",
    "Panel",
    "Prediction",
    "Question",
    "Quiz",
    "Readout",
    "Stat",
    "call",
    "controls",
    "matches",
    "near",
    "shapes",
]

if TYPE_CHECKING:
    from aifabric_widgets.ui._notebook.panel import Panel
else:

    def __getattr__(name: str) -> Any:
        from aifabric_widgets.ui._core import Core

        if name != "Panel":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return notebook.Panel if (notebook := _host.notebook()) else Core
