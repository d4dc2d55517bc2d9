"""The course as web pages. Each holds its own pictures and styles, so it opens from disk and loads nothing."""

from importlib import resources
from pathlib import Path

import jinja2
from pygments.formatters import HtmlFormatter

from aifabric_widgets import __version__, _checks, _files
from aifabric_widgets._pages import pages
from aifabric_widgets.ui._style import COLORS, FONT

_GLOSSARY, _CARD = "glossary.md", "transport_card.html"


def export(folder: Path, live_url: str | None = None) -> list[str]:
    """Write the pages and return their names. With `live_url`, each links to that plus its notebook's name."""
    if folder.exists() and not folder.is_dir():
        raise _checks.InputError(f"{folder} is a file. Name a folder for the pages.")
    files = _render(_files.shipped("notebooks"), live_url)
    if taken := [name for name in files if (folder / name).is_dir()]:
        raise _checks.InputError(f"{folder / taken[0]} is a folder, and a page needs its name.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        # Removed first, or a link of that name would carry the page into another file.
        (folder / name).unlink(missing_ok=True)
        _files.create(folder / name, text.encode())
    return list(files)


def _render(source: Path, live_url: str | None) -> dict[str, str]:
    notebooks = [pages.from_notebook(path, live_url) for path in sorted(source.glob("*.ipynb"))]
    lessons = [page for page in notebooks if page.name[0].isdigit()]
    beside = [*(page for page in notebooks if page not in lessons), pages.from_markdown(source / _GLOSSARY)]
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    shared = {"lessons": lessons, "beside": beside, "card": _CARD, "style": _style(), "version": __version__}
    files = {"index.html": templates.get_template("index.html").render(shared, page=None)}
    files |= {page.name: templates.get_template("page.html").render(shared, page=page) for page in lessons + beside}
    return files | {_CARD: (source / _CARD).read_text(encoding="utf-8")}


def _style() -> str:
    colors = "".join(f"--{name}:{color.light};" for name, color in COLORS.items())
    code = HtmlFormatter().get_token_style_defs(".highlight")
    return "\n".join([f":root{{{colors}--font:{FONT}}}", *code, _asset("site.css")])


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")
