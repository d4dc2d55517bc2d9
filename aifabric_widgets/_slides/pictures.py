"""Leave a notebook's pictures as links, for the server to answer.

Voila would put each one into the page. Inside a JupyterLab server that fails, and the page then loads for ever.
"""

import html

from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer
from voila.exporter import VoilaMarkdownRenderer


class Renderer(VoilaMarkdownRenderer):  # type: ignore[misc]
    def image(self, text: str, url: str, title: str | None = None) -> str:
        try:
            return IPythonRenderer.image(self, text, url, title)
        except InvalidNotebook:
            return html.escape(f"[{url} is missing]")
