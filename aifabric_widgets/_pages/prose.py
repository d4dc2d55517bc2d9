"""Markdown as JupyterLab reads it, with formulas as MathML, which browsers draw with no script or font to fetch."""

import re
from urllib.parse import urlsplit

from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath


class _Renderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return convert(body, display="block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")


def as_html(markdown: str) -> BeautifulSoup:
    # JupyterLab takes one backslash for Markdown and one for MathJax, so lessons write a dollar sign with two.
    rendered = MarkdownWithMath(_Renderer(escape=False, exclude_anchor_links=True)).render(
        markdown.replace("\\\\$", "\\$")
    )
    soup = BeautifulSoup(rendered, "html.parser")
    for heading in soup.select("h1, h2, h3, h4"):
        heading["id"] = heading.get_text().replace(" ", "-")
    for link in soup.select("a[href]"):
        link["href"] = _to_page(str(link["href"]))
    for table in soup.select("table"):
        table.wrap(soup.new_tag("div", attrs={"class": "wide", "tabindex": "0"}))
    return soup


def _to_page(link: str) -> str:
    return link if urlsplit(link).scheme else re.sub(r"\.(ipynb|md)(?=#|$)", ".html", link)
