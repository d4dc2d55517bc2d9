"""What a notebook adds to the floor panel: a button that opens the bill under it."""

from collections.abc import Callable

import ipywidgets

from aifabric_widgets.ui import Panel


class BillButton:
    def __init__(self, panel: Panel, as_html: Callable[[], str]) -> None:
        self._as_html = as_html
        self.button = panel._chrome._toggle("Bill", "Show the bill as a table, and save it")
        self.table = ipywidgets.HTML()
        self.button.observe(lambda _: self.refresh(), "value")
        (body,) = panel.children
        header = body.children[0]
        header.children = (header.children[0], self.button, *header.children[1:])
        body.children = (*body.children, self.table)

    def refresh(self) -> None:
        self.table.value = self._as_html() if self.button.value else ""
        self.table.layout.display = None if self.table.value else "none"
