"""One notebook or Markdown file as the parts of a page."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import nbformat
from bs4 import BeautifulSoup

from aifabric_widgets._pages import cells, prose


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    body: str
    sections: dict[str, str]
    """Each heading's anchor, and its words."""
    panels: list[tuple[str, str]] = field(default_factory=list)
    """Each panel's question, and its picture."""
    live_link: str | None = None


def from_notebook(path: Path, live_url: str | None) -> Page:
    live_link = None if live_url is None else live_url + quote(path.name)
    read = [cell for cell in nbformat.read(path, as_version=4).cells if _is_for_readers(cell)]
    parts = [
        str(prose.as_html(cell.source)) if cell.cell_type == "markdown" else cells.as_html(cell, live_link)
        for cell in read
    ]
    body = BeautifulSoup("\n".join(parts), "html.parser")
    return _page(path, body, [picture for cell in read for picture in cells.pictures(cell)], live_link)


def from_markdown(path: Path) -> Page:
    return _page(path, prose.as_html(path.read_text(encoding="utf-8")), [], None)


def _is_for_readers(cell: nbformat.NotebookNode) -> bool:
    return not (cell.cell_type == "raw" or cell.metadata.get("slideshow", {}).get("slide_type") == "notes")


def _page(path: Path, body: BeautifulSoup, panels: list[tuple[str, str]], live_link: str | None) -> Page:
    heading = body.select_one("h1")
    title = heading.extract().get_text() if heading else path.stem
    sections = {str(each["id"]): each.get_text() for each in body.select("h2[id]")}
    return Page(f"{path.stem}.html", title, str(body), sections, panels, live_link)
