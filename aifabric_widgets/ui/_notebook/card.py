"""A question or an exercise, live. The kernel writes its HTML, and the page reports clicks and typing."""

from typing import Any

from aifabric_widgets.ui import _style
from aifabric_widgets.ui._cards import Card
from aifabric_widgets.ui._notebook import bridge, cells


class LiveCard(bridge.Bridge):
    _esm = bridge.script("card.js")
    _css = _style.stylesheet("card.css")

    def __init__(self, card: Card) -> None:
        super().__init__(repr(card))
        self._card = card
        cells.close_when_rerun(self.close)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        return {"html": self._card._answered(request)}
