"""A cell's two outputs: a widget, and then the still that takes its place when there is no kernel."""

from typing import Literal

import ipywidgets
from IPython.display import publish_display_data

_VIEW = "application/vnd.jupyter.widget-view+json"


def show(widget: ipywidgets.Widget | None, still: dict[str, str], on_slides: Literal["live", "still"]) -> None:
    """A deck shows just one of the two, and its template looks for `off_slides`."""
    off_slides = {"aifabric": {"off_slides": True}}
    if widget is not None:
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        publish_display_data({"text/plain": "", _VIEW: view}, {} if on_slides == "live" else off_slides)
    publish_display_data(still, off_slides if widget is not None and on_slides == "live" else {})
