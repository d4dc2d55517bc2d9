"""What questions and exercises share: a card that is live while there is a kernel, and plain HTML when there is none.

The plain HTML needs no script, so it also works in a saved notebook, on a slide and on a printed page. Its styles are
inline because an untrusted notebook loses its style sheets. It never holds a learner's answers.
"""

import html
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from aifabric_widgets import _progress
from aifabric_widgets._progress import Answer
from aifabric_widgets.ui import _host, _still
from aifabric_widgets.ui._style import COLORS

Action = Mapping[str, Any]
"""What a learner did: `act` is the `data-act` of the button or form, and `typed` the text of its boxes."""


@cache
def book() -> _progress.Book:
    """A kernel starts in its notebook's folder."""
    return _progress.Book(Path.cwd())


class Card:
    _invitation = "to have your answer kept."

    def _repr_html_(self) -> str:
        raise NotImplementedError

    def _live_html(self, answers: Sequence[Answer], remark: str) -> str:
        raise NotImplementedError

    def _act(self, action: Action) -> str:
        """Keep what was answered, or return a remark on why that cannot be done."""
        return ""

    def _answered(self, action: Action) -> str:
        """The live card, after whatever the learner did."""
        remark = self._act(action) if "act" in action else ""
        shown = self._live_html(book().answers(), remark)
        return shown + "".join(
            f'<p class="aif-trouble" role="alert">{html.escape(each)}</p>' for each in book().troubles
        )

    def _ipython_display_(self) -> None:
        still = _still.wrapped(repr(self), self._repr_html_() + _still.start_button(self._invitation))
        notebook = _host.notebook()
        notebook.show(notebook.LiveCard(self), {"text/plain": repr(self), "text/html": still}, on_slides="still")


def card(heading: str, body: str, color: str) -> str:
    return (
        '<div class="aif-card tex2jax_ignore mathjax_ignore" '
        f'style="border-left:4px solid {COLORS[color].light};padding:0.3em 1em;max-width:52em;line-height:1.5">'
        f"<div><b>{html.escape(heading)}</b></div>{body}</div>"
    )


def paragraph(text: str, lead: str = "") -> str:
    bold = f"<b>{html.escape(lead)}</b> " if lead else ""
    return f'<div style="margin:0.25em 0">{bold}{html.escape(text)}</div>'


def folded(summary: str, body: str) -> str:
    return (
        f'<details style="margin:0.2em 0"><summary style="cursor:pointer">{html.escape(summary)}</summary>'
        f'<div style="margin:0.2em 0 0.6em 1.1em">{body}</div></details>'
    )


def link(address: str, words: str) -> str:
    return f'<a href="{html.escape(address)}">{html.escape(words)}</a>'
