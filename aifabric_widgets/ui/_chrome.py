"""The widgets around a panel's picture, and how they are laid out. panel.css gives them their look."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets

from aifabric_widgets.ui import _setting

_PLAY_INTERVAL_MS = 1400


class Chrome:
    def __init__(self, title: str, scenarios: Iterable[str]) -> None:
        # One layout and one style for many widgets, since each is a widget that must be sent and closed.
        self._layout = ipywidgets.Layout()
        self._button_style = ipywidgets.ButtonStyle()
        self._links: list[ipywidgets.Widget] = []
        self.title = self._html("title", f"<h4>{html.escape(title)}</h4>")
        self.scenarios = {name: self._button(name, "scenario") for name in scenarios}
        self.reset = self._button("Reset", "tool", "Back to the starting values")
        self.more = self._toggle("More", "Show the other controls")
        self.pin = self._toggle("Pin", "Keep this result to compare with")
        self.show_code = self._toggle("Code", "Show the model call that gives this result")
        self.captions = self._html("captions")
        self.code = self._html("code")
        self.readout = self._html("readout")
        self.error = self._html("error")

    def arrange(
        self,
        controls: Mapping[str, ipywidgets.ValueWidget],
        folded: Sequence[str],
        plot: ipywidgets.DOMWidget,
    ) -> list[ipywidgets.Widget]:
        tools = [*([self.more] if folded else []), self.pin, self.show_code, self.reset]
        in_view = [cell for name, each in controls.items() if name not in folded for cell in self._cells(each)]
        extras = self._box("controls", [cell for name in folded for cell in self._cells(controls[name])])
        extras.add_class("aif-folded")
        self.more.observe(lambda change: set_class(extras, "aif-folded", not change.new), "value")
        rows = [
            self._box("header", [self.title, *tools]),
            *([self._box("scenarios", list(self.scenarios.values()))] if self.scenarios else []),
            self._box("controls", in_view),
            extras,
            self._box("picture", [self.captions, plot, self.code]),
            self._box("footer", [self.readout, self.error]),
        ]
        return [self._box("body", rows)]

    def close(self, children: Iterable[ipywidgets.Widget]) -> None:
        close_widgets([*self._links, *children, self.more, self._button_style])

    def _cells(self, control: ipywidgets.ValueWidget) -> list[ipywidgets.Widget]:
        if not isinstance(control, _setting.Player):
            return [control]
        play = ipywidgets.Play(value=control.value, max=control.max, interval=_PLAY_INTERVAL_MS, show_repeat=False)
        # Linked in the browser, so that a slow kernel's echo cannot pull the player back.
        self._links.append(ipywidgets.jslink((play, "value"), (control, "value")))
        control.observe(lambda change: setattr(play, "max", change.new), "max")
        back, on = self._button("Back", "tool"), self._button("Next", "tool")
        back.on_click(lambda _: setattr(control, "value", control.value - 1))
        on.on_click(lambda _: setattr(control, "value", control.value + 1))
        return [control, self._box("player", [play, back, on])]

    def _html(self, role: str, value: str = "") -> ipywidgets.HTML:
        return ipywidgets.HTML(value, **self._look(role))

    def _button(self, label: str, role: str, tooltip: str | None = None) -> ipywidgets.Button:
        return ipywidgets.Button(description=label, tooltip=tooltip, style=self._button_style, **self._look(role))

    def _toggle(self, label: str, tooltip: str) -> ipywidgets.ToggleButton:
        return ipywidgets.ToggleButton(description=label, tooltip=tooltip, **self._look("tool"))

    def _box(self, role: str, children: list[ipywidgets.Widget]) -> ipywidgets.Box:
        return ipywidgets.Box(children, **self._look(role))

    def _look(self, role: str) -> dict[str, Any]:
        return {"layout": self._layout, "_dom_classes": (f"aif-{role}",)}


def set_class(widget: ipywidgets.DOMWidget, name: str, wanted: bool) -> None:
    (widget.add_class if wanted else widget.remove_class)(name)


def close_widgets(widgets: Iterable[ipywidgets.Widget]) -> None:
    for widget in list(_descendants(widgets)):
        for part in (getattr(widget, "layout", None), getattr(widget, "style", None), widget):
            if isinstance(part, ipywidgets.Widget):
                part.close()


def _descendants(widgets: Iterable[ipywidgets.Widget]) -> Iterator[ipywidgets.Widget]:
    for widget in widgets:
        yield widget
        yield from _descendants(getattr(widget, "children", ()))
