"""A saved code cell, for a reader who has no kernel."""

import ast
import html
import re
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.filters.ansi import strip_ansi
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

_CHECK = re.compile(r"^\S+\.check\(answer\)$", re.M)


def as_html(cell: Any, live_link: str | None) -> str:
    # Where a widget stood, an empty output is left.
    outputs = [output for output in cell.outputs if output.get("data") != {"text/plain": ""}]
    if any("Not answered yet." in output.get("data", {}).get("text/html", "") for output in outputs):
        return _exercise(cell)
    shown = [output for output in outputs if {"image/png", "text/html"} & set(output.get("data", {}))]
    if cell.source == "course.progress()":
        return ""
    if cell.metadata.get("jupyter", {}).get("source_hidden") or _only_shows(cell.source, shown, outputs):
        return "".join(_output(output, live_link) for output in shown)
    return _code(cell.source) + "".join(_output(output, live_link) for output in outputs)


def pictures(cell: Any) -> list[tuple[str, str]]:
    """The question and the picture of each panel in the cell."""
    saved = [output.data for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]
    return [(data["text/plain"].partition("\n")[0], _picture(data)) for data in saved]


def _only_shows(source: str, shown: list[Any], outputs: list[Any]) -> bool:
    """Whether the code is just imports and the line that calls up a panel or a question."""
    try:
        statements = [node for node in ast.parse(source).body if not isinstance(node, ast.Import | ast.ImportFrom)]
    except SyntaxError:  # A magic, such as %timeit.
        return False
    return len(statements) == len(shown) == len(outputs)


def _exercise(cell: Any) -> str:
    """Nothing can be checked here, so only the function to finish, the hint and the solution are kept."""
    to_finish = _code(_CHECK.sub("", cell.source).strip()) if _CHECK.search(cell.source) else ""
    feedback = BeautifulSoup("".join(out.get("data", {}).get("text/html", "") for out in cell.outputs), "html.parser")
    folded = "".join(map(str, feedback.select("details")))
    return f'{to_finish}<div class="help">{folded}</div>'


def _code(source: str) -> str:
    return str(highlight(source, PythonLexer(), HtmlFormatter()))


def _output(output: Any, live_link: str | None) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        return _panel(data, live_link)
    if "text/html" in data:
        still = BeautifulSoup(data["text/html"], "html.parser")
        for only_for_a_notebook in still.select(".aif-start, .aif-still + style"):
            only_for_a_notebook.decompose()
        return f'<div class="wide">{still}</div>' if still.get_text().strip() else ""
    return f'<pre class="printed">{html.escape(strip_ansi(output.get("text") or data.get("text/plain", "")))}</pre>'


def _panel(data: Any, live_link: str | None) -> str:
    question, _, readout = map(html.escape, data["text/plain"].partition("\n"))
    picture = f'<img src="{_picture(data)}" alt="{question} {readout}">'
    if live_link:
        picture = f'<a href="{html.escape(live_link)}" title="Run this lesson in your browser">{picture}</a>'
    return f'<figure>{picture}<figcaption aria-hidden="true"><b>{question}</b>\n{readout}</figcaption></figure>'


def _picture(data: Any) -> str:
    return f"data:image/png;base64,{data['image/png'].strip()}"
