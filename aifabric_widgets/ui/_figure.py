"""A small picture that explains one thing."""

from collections.abc import Callable

from aifabric_widgets import _checks
from aifabric_widgets.ui import _host, _still, _style, _svg
from aifabric_widgets.ui._canvas import Canvas, Diagram
from aifabric_widgets.ui._control import AnyControl
from aifabric_widgets.ui._core import Core
from aifabric_widgets.ui._readout import Readout

_SHOWN_PX = 760


class _Drawing(Core):
    _width = _style.EXPLAINING_WIDTH


class Figure:
    """A picture that makes one point, which its `caption` states. It shows with no kernel.

    `draw` gets a `Diagram` 640 wide and `height` high, or the `canvas` that you give. If there is a `control`, `draw`
    also gets its value, and a touch or a handle knows it as "value". A figure that `moves` plays its run. `alt`
    describes the picture to whoever cannot see it.
    """

    def __init__(
        self,
        caption: str,
        draw: Callable[..., None],
        *,
        alt: str,
        height: float = 200,
        control: AnyControl = None,
        canvas: Canvas | None = None,
        moves: bool = False,
    ) -> None:
        self.caption, self.alt = _checks.instance("caption", caption, str), _checks.instance("alt", alt, str)
        self.control = control
        notebook = _host.notebook()
        kind = notebook.LiveFigure if notebook and (moves or control is not None) else _Drawing
        self._drawn: Core = kind(
            alt,
            controls={} if control is None else {"value": control},
            model=lambda **values: tuple(values.values()),
            canvases=[canvas or Diagram("", _style.EXPLAINING_WIDTH, height)],
            draw=lambda values, picture: draw(picture, *values),
            readout=lambda _: Readout([], caption),
        )

    def __repr__(self) -> str:
        return self.caption

    def _repr_html_(self) -> str:
        drawn = self._drawn
        picture = _still.image(drawn._scenes, (drawn._width, drawn._height), self.alt, _SHOWN_PX)
        if isinstance(drawn, _Drawing):
            return _still.figure(picture, self.caption, "")
        button = _still.start_button("to see this picture move." if drawn._run else "to change this picture.")
        return _still.wrapped(self.alt, _still.figure(picture, self.caption, button))

    def _repr_svg_(self) -> str:
        return _svg.image(self._drawn._scenes, (self._drawn._width, self._drawn._height))

    def _ipython_display_(self) -> None:
        still = {"text/plain": repr(self), "text/html": self._repr_html_(), "image/svg+xml": self._repr_svg_()}
        _host.notebook().show(None if isinstance(self._drawn, _Drawing) else self._drawn, still, on_slides="live")
