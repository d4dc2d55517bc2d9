import base64
import shutil
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat import v4
from playwright.sync_api import expect

from aifabric_widgets import _pages, cli, panels
from aifabric_widgets._pages import pages, prose
from aifabric_widgets.figures import lossless_ethernet
from tools import lessons

every_notebook = pytest.mark.parametrize("path", lessons.notebooks(), ids=lambda path: path.stem)

NAMES = {"index.html", "glossary.html", "transport_card.html", *(f"{path.stem}.html" for path in lessons.notebooks())}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "new" / "my pages"
    assert cli.main(["export", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def soups(folder):
    return {path.name: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser") for path in folder.iterdir()}


def page_of(tmp_path, *cells):
    nbformat.write(v4.new_notebook(cells=list(cells)), tmp_path / "12_new.ipynb")
    return pages.from_notebook(tmp_path / "12_new.ipynb", None)


def test_the_index_leads_to_every_page_and_there_are_no_others(soups):
    assert set(soups) == NAMES == {link["href"] for link in soups["index.html"].select("a")}


@every_notebook
def test_a_page_has_every_panels_picture_and_readout(soups, path):
    cells = [cell for cell in lessons.read(path).cells if cell.id in lessons.panel_cells(path)]
    images = soups[f"{path.stem}.html"].select("main figure:not(.aif-drawn) img")
    for cell, image in zip(cells, images, strict=True):
        saved = cell.outputs[-1].data
        assert base64.b64decode(image["src"].partition(",")[2]) == base64.b64decode(saved["image/png"])
        assert image["alt"].split() == saved["text/plain"].split()


def test_every_figure_is_on_its_page_with_its_caption_and_alternative_text(soups):
    drawn = soups["05_lossless_ethernet.html"].select("figure.aif-drawn")
    assert len(drawn) == len(lossless_ethernet.__all__)
    assert all(each.img["alt"] and each.figcaption.get_text().endswith(".") for each in drawn)


def test_no_panel_is_left_out(soups):
    shown = {figure.b.get_text() for soup in soups.values() for figure in soup.select("figure:not(.aif-drawn)")}
    assert len(shown) == len(panels.ALL)


@every_notebook
def test_a_page_keeps_answers_folded_and_drops_what_needs_a_kernel(soups, path):
    main = soups[f"{path.stem}.html"].main
    verdicts = main.find_all(string=["✓ Right.", "✗ No."])
    assert verdicts and all(verdict.find_parent("details") for verdict in verdicts) and not main.select("[open]")
    exercises = sum(cell.id.startswith("answer-") for cell in lessons.read(path).cells)
    assert len(main.find_all("summary", string="Worked solution")) == exercises
    assert not main.select("button")
    for words in ("Your progress</b>", "Not answered yet", ".check(answer)", "lesson.quiz", "\\$"):
        assert words not in main.get_text()


def test_nothing_is_loaded_and_every_link_leads_somewhere(soups):
    for name, soup in soups.items():
        assert not soup.select("script, iframe, object, link:not([href^='data:']), [src]:not([src^='data:'])")
        assert "url(" not in soup.style.string and "@import" not in soup.style.string
        for link in (urlsplit(a["href"]) for a in soup.select("a[href]")):
            if link.scheme != "https":
                target = soups[link.path or name]
                assert not link.fragment or target.find(id=unquote(link.fragment)), (name, link)


def test_formulas_need_no_script_and_prices_are_not_formulas():
    soup = prose.as_html(r"From \\$2 to \\$4, or \$5, where $p^n$ is small." + "\n\n" + r"$$\frac{2(n-1)}{n}$$")
    assert soup.p.get_text().startswith("From $2 to $4, or $5, where ")
    assert soup.select_one("math[display=inline] msup") and soup.select_one("math[display=block] mfrac")


def test_only_links_within_the_course_become_pages():
    soup = prose.as_html("[a](02_a.ipynb#Why?) [b](glossary.md) [c](https://example.org/README.md)")
    assert [a["href"] for a in soup.select("a")] == ["02_a.html#Why?", "glossary.html", "https://example.org/README.md"]


def test_speaker_notes_stay_off_the_page(tmp_path):
    page = page_of(
        tmp_path,
        v4.new_markdown_cell("# New\n\nFor all.", metadata={"slideshow": {"slide_type": "slide", "notes": "Pause."}}),
        v4.new_markdown_cell("Ask the room.", metadata={"slideshow": {"slide_type": "notes"}}),
    )
    assert (page.title, page.body.strip()) == ("New", "<p>For all.</p>")


def test_worked_code_is_shown_with_what_it_printed(tmp_path):
    printed = v4.new_output("stream", text="\x1b[1m<b>2</b>\n")
    page = page_of(tmp_path, v4.new_code_cell("%time print(1 + 1)", outputs=[printed]))
    assert BeautifulSoup(page.body, "html.parser").get_text().split() == ["%time", "print(1", "+", "1)", "<b>2</b>"]


def test_with_a_live_site_each_page_links_to_its_own_twin(tmp_path):
    _pages.export(tmp_path, "live?path=")
    for path in lessons.notebooks():
        soup = BeautifulSoup((tmp_path / f"{path.stem}.html").read_text(encoding="utf-8"), "html.parser")
        assert {a["href"] for a in soup.select("a[href^=live]")} == {f"live?path={path.name}"}


def test_a_second_export_renews_its_pages_and_leaves_other_files_alone(folder, tmp_path):
    again = shutil.copytree(folder, tmp_path / "again")
    (again / "index.html").write_text("stale")
    (again / "mine.html").write_text("mine")
    (again / "glossary.html").unlink()
    (again / "glossary.html").symlink_to("mine.html")
    assert cli.main(["export", str(again)]) == 0
    assert (again / "mine.html").read_text() == "mine"
    assert all((again / name).read_bytes() == (folder / name).read_bytes() for name in NAMES)


@pytest.mark.parametrize("arguments", [[], ["file"], ["file/below"], ["."], ["a", "b"]])
def test_a_mistake_gets_one_line_and_writes_nothing(arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "glossary.html").mkdir()
    assert cli.main(["export", *arguments]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"file", "glossary.html"}


@pytest.mark.browser
def test_from_disk_every_page_fits_a_phone_and_a_quiz_opens(browser, folder):
    with browser.new_context(viewport={"width": 360, "height": 740}, offline=True) as context:
        page, requested = context.new_page(), set()
        page.on("request", lambda request: requested.add(request.url))
        for name in NAMES:
            page.goto((folder / name).as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360 or name == "transport_card.html", name
            assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)"), name
        assert requested == {(folder / name).as_uri() for name in NAMES}

        page.goto((folder / "00_start_here.html").as_uri())
        expect(page.get_by_text("They send gigabytes")).to_be_hidden()
        page.get_by_text("To check that the others are alive").click()
        expect(page.get_by_text("They send gigabytes")).to_be_visible()
