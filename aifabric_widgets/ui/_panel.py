"""The panel: controls, a model call, a picture and a readout, with scenarios, Pin, Code and errors."""

import html
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import ipywidgets
from bokeh.models import Row
from bokeh.plotting import figure

from aifabric_widgets import _checks
from aifabric_widgets.ui import _call, _cells, _readout
from aifabric_widgets.ui._canvas import Canvas
from aifabric_widgets.ui._chrome import Chrome, close_widgets, set_class
from aifabric_widgets.ui._live import LivePlot
from aifabric_widgets.ui._readout import Readout
from aifabric_widgets.ui._setting import assign

Values = Mapping[str, Any]
Controls = Mapping[str, ipywidgets.ValueWidget]


class Panel(ipywidgets.Box):  # type: ignore[misc]
    """A question, and the means to answer it by hand.

    `model` gets each control's value by name. It returns its result, or a `call` that gives it, and raises
    ValueError to explain a combination that cannot be built. `draw` gets the result and then each canvas.
    `readout` gets the result. Controls named in `display` go to `draw` as keywords, and not to the model.
    A scenario gives values for some controls, and the others go back to their defaults. `more` names the
    controls that fold away. `adapt` may change one control's range, or disable it, to suit the others.
    """

    children: Sequence[ipywidgets.Widget]

    def __init__(
        self,
        title: str,
        *,
        controls: Controls,
        model: Callable[..., Any],
        canvases: Sequence[Canvas],
        draw: Callable[..., None],
        readout: Callable[[Any], Readout],
        scenarios: Mapping[str, Values] | None = None,
        more: Sequence[str] = (),
        display: Sequence[str] = (),
        adapt: Callable[[Controls], None] | None = None,
        start: Values | None = None,
    ) -> None:
        self._chrome: Chrome | None = None
        _claim([*controls.values(), *canvases])
        self.title = title
        self.controls = dict(controls)
        self.figures: list[figure] = [canvas._layers.figure for canvas in canvases]
        self.result = None
        self.readout = ""
        self.error: str | None = None
        self._model, self._draw, self._describe, self._adapt = model, draw, readout, adapt
        self._canvases = list(canvases)
        self._display = tuple(display)
        self._made: _call.Call | None = None
        self._problem: Exception | None = None
        self._current: Readout | None = None
        self._pinned: Readout | None = None
        # Callbacks can run on a second kernel thread, beside a cell or a view that asks for its picture.
        self._update_lock = threading.RLock()
        self._holding = False

        try:
            _check_names(controls, more=more, display=display, start=start or {})
            self._scenarios = self._completed(scenarios or {}, start or {})
        except Exception:
            close_widgets(controls.values())
            raise
        self._start = self._values()

        row = Row(children=[*self.figures], sizing_mode="stretch_both")
        self._plot = LivePlot(row, self._update_lock)
        self._chrome = Chrome(title, self._scenarios)
        super().__init__(self._chrome.arrange(self.controls, more, self._plot), _dom_classes=("aif-panel",))
        self._connect(self._chrome)
        _cells.close_when_rerun(self.close)
        self._update()

    @cached_property
    def result(self) -> Any:
        """Each update sets it. A closed panel that has let go of it works it out again."""
        return _call.evaluate(self._made)

    @property
    def scenarios(self) -> tuple[str, ...]:
        return tuple(self._scenarios)

    @property
    def code(self) -> str:
        """Python that gives `result`, as the Code button shows it."""
        return _call.source(self._made) if self._made else ""

    def show_scenario(self, name: str) -> None:
        self._set(self._scenarios[_checks.choice("name", name, self._scenarios)])
        self._update()

    def reset(self) -> None:
        with self._held():
            self._set(self._start)
            if self._chrome:
                self._chrome.pin.value = False
        self._update()

    def close(self) -> None:
        """Free the widgets and figures. `result` and `readout` stay."""
        if self._chrome is None:
            return
        with self._update_lock:
            chrome, self._chrome = self._chrome, None
            children = self.children
            super().close()
            self.children = ()
            self.layout.close()
            chrome.close(children)
            # IPython keeps every cell's last value, so a closed panel must let go of all that is large.
            self.controls, self.figures, self._canvases = {}, [], []
            self._adapt = None
            del self._plot, self._model, self._draw, self._describe
            if self._made and _call.is_repeatable(self._made):
                del self.result

    def __repr__(self) -> str:
        closed = "" if self._chrome else "This panel is closed. Run the cell that made it again."
        return "\n".join(part for part in (self.title, self.readout, self.error, closed) if part)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**kwargs), "text/plain": repr(self)}

    def _completed(self, scenarios: Mapping[str, Values], start: Values) -> dict[str, Values]:
        """Try each scenario, so that a bad one is refused now and not at a click. Then take the starting values."""
        defaults = self._values()
        completed: dict[str, Values] = {}
        for name, values in scenarios.items():
            _check_names(self.controls, scenarios=values)
            self._set({**defaults, **values}, exactly=values)
            completed[name] = self._values()
        self._set({**defaults, **start}, exactly=start)
        return completed

    def _connect(self, chrome: Chrome) -> None:
        for control in self.controls.values():
            control.observe(lambda _: self._update(), "value")
        for button in chrome.scenarios.values():
            button.on_click(lambda clicked: self.show_scenario(clicked.description))
        chrome.reset.on_click(lambda _: self.reset())
        chrome.pin.observe(lambda change: self._pin(change.new), "value")
        chrome.show_code.observe(lambda _: self._show_code(chrome), "value")

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    @contextmanager
    def _held(self) -> Iterator[None]:
        """Change controls without an update for each."""
        with self._update_lock:
            was_holding, self._holding = self._holding, True
            try:
                yield
            finally:
                self._holding = was_holding

    def _set(self, values: Values, exactly: Values | None = None) -> None:
        """In the controls' order, so that `adapt` can fit each one's range to those before it."""
        with self._held():
            for name, control in self.controls.items():
                value = values[name]
                if isinstance(control, ipywidgets.IntSlider) and name not in (exactly or {}):
                    value = min(max(value, control.min), control.max)
                assign(name, control, value)
                if self._adapt:
                    self._adapt(self.controls)

    def _pin(self, pinned: bool) -> None:
        with self._update_lock:
            self._pinned = self._current if pinned else None
            for canvas in self._canvases:
                canvas._pin(pinned)
            self._update()

    def _update(self) -> None:
        with self._update_lock:
            chrome = self._chrome
            if self._holding or chrome is None:
                return
            try:
                with self._held():
                    self._report(chrome, *self._recompute(chrome))
            except Exception as bug:
                # JupyterLab hides a callback's error, so show it here too.
                self._report(chrome, bug, f"A bug stopped this panel. {type(bug).__name__}: {bug}")
                raise

    def _recompute(self, chrome: Chrome) -> tuple[ValueError | None, str | None]:
        if self._adapt:
            self._adapt(self.controls)
        values = self._values()
        for name, button in chrome.scenarios.items():
            set_class(button, "aif-chosen", values == self._scenarios[name])
        display = {name: values.pop(name) for name in self._display}
        try:
            answer = self._model(**values)
            result = _call.evaluate(answer)
        except ValueError as refusal:
            return refusal, refusal.plain if isinstance(refusal, _checks.InputError) else str(refusal)

        described = _checks.instance("What readout returns", self._describe(result), Readout)
        for canvas in self._canvases:
            canvas._begin()
        self._draw(result, *self._canvases, **display)
        for canvas in self._canvases:
            canvas._check()
        for canvas in [canvas for canvas in self._canvases if canvas._ghosts][:1]:
            canvas.key("pinned", "ghost", "solid")
        with self._plot.batch():
            for canvas in self._canvases:
                canvas._show()

        self.result, self._current = result, described
        self._made = answer if isinstance(answer, _call.Call) else _call.call(self._model, **values)
        self.readout = _readout.as_text(described, self._pinned)
        chrome.readout.value = _readout.as_html(described, self._pinned)
        chrome.captions.value = "".join(canvas._caption() for canvas in self._canvases)
        self._show_code(chrome)
        return None, None

    def _report(self, chrome: Chrome, problem: Exception | None, message: str | None) -> None:
        self._problem, self.error = problem, message
        chrome.error.value = f'<p role="alert">{html.escape(message)}</p>' if message else ""
        set_class(self, "aif-failed", problem is not None)

    def _show_code(self, chrome: Chrome) -> None:
        shown = chrome.show_code.value
        chrome.code.value = f'<pre tabindex="0">{html.escape(self.code)}</pre>' if shown else ""


def _claim(parts: Sequence[Any]) -> None:
    """A panel closes its controls and canvases with itself, so they cannot serve a second."""
    if any(getattr(part, "_in_a_panel", False) for part in parts):
        raise _checks.InputError("controls and canvases must be new ones. Make them in the same cell as the panel.")
    for part in parts:
        part._in_a_panel = True


def _check_names(controls: Controls, **arguments: Iterable[str]) -> None:
    for argument, names in arguments.items():
        if isinstance(names, str):
            raise _checks.InputError(f"{argument} must be a list of names, such as [{names!r}].")
        for name in (name for name in names if name not in controls):
            right = _checks.choice(f"A name in {argument}", name, controls)
            raise _checks.InputError(f"A name in {argument} must be spelt {right!r}, not {name!r}.")
