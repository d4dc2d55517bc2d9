"""All that the core asks of a notebook."""

from aifabric_widgets.ui._notebook.card import LiveCard
from aifabric_widgets.ui._notebook.outputs import show
from aifabric_widgets.ui._notebook.panel import LiveFigure, Panel
from aifabric_widgets.ui._notebook.widgets import widget

__all__ = ["LiveCard", "LiveFigure", "Panel", "show", "widget"]
